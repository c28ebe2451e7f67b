tags:
  - {name: cluster, description: Members and moves. All but `listNodes` need an admin.}

paths:
  /v1/cluster/nodes:
    get:
      operationId: listNodes
      summary: List the nodes that clients may use
      responses:
        200: {description: The live nodes that are not draining., json: {$ref: Nodes}}

  /v1/cluster/members:
    get:
      operationId: listMembers
      summary: List the members
      parameters: [$ref: detail, $ref: fresh]
      responses:
        200: {description: All of them., json: {$ref: Members}}

  /v1/cluster/members/{id}/decommission:
    parameters: [$ref: member]
    post:
      operationId: decommissionMember
      summary: Move a member's partitions away, and remove it
      parameters: [$ref: dry_run]
      responses:
        200: {description: What a dry run found., json: {$ref: DecommissionPreview}}
        204: It is draining.
        404: &missing There is no such member.
        409: {description: The cluster cannot do without it., json: {$ref: DecommissionError}}
    delete:
      operationId: cancelDecommission
      summary: Stop draining a member
      parameters:
        - name: dry_run
          in: query
          description: Always refused, so that it is not taken for a dry run.
          schema: {type: boolean}
      responses:
        204: It takes partitions again.
        404: *missing

  /v1/cluster/members/{id}/forget:
    parameters: [$ref: member]
    post:
      operationId: forgetMember
      summary: Take a peer that never started out of Raft
      responses:
        200: {description: It is forgotten., json: {$ref: ForgottenMember}}
        404: Raft has no such server.
        409: It is a member or has partitions, or the rest might lack a quorum.

  /v1/cluster/moves:
    get:
      operationId: listMoves
      summary: List the partitions that are moving
      parameters: [$ref: detail]
      responses:
        200: {description: All of them., json: {$ref: Moves}}
    post:
      operationId: startMove
      summary: Move a partition to another node
      requestBody: {required: true, json: {$ref: MoveRequest}}
      responses:
        202: {description: The move has begun., json: {$ref: MoveResult}}
        404: There is no such topic or member.
        409: It is there or moving already, a node is dead or draining, or 8 moves run.

  /v1/cluster/moves/{topic}/{partition}/abort:
    parameters: [$ref: topic, $ref: partition]
    post:
      operationId: abortMove
      summary: Call a move off
      parameters:
        - name: target
          in: query
          description: Only if it is moving to this node.
          schema: {type: string}
      responses:
        202: {description: The owner keeps the partition., json: {$ref: MoveResult}}
        404: There is no such topic or partition.
        409: It is not moving, or not to that node.

  /v1/cluster/health:
    get:
      operationId: getClusterHealth
      summary: Count the partitions at risk, and name the nodes that may be stopped
      responses:
        200: {description: The view of this node., json: {$ref: ClusterHealth}}

  /v1/cluster/partitions/{topic}/{partition}/promote:
    parameters: [$ref: topic, $ref: partition]
    post:
      operationId: promoteCopy
      summary: Make a copy the leader, and give up the messages that it lacks
      requestBody: {required: true, json: {$ref: Promotion}}
      responses:
        200: {description: Where the partition is now., json: {$ref: Placement}}
        404: There is no such topic, partition or member.
        409: It has a leader, or the node has no copy or is out of reach.

  /v1/cluster/version:
    get:
      operationId: getClusterVersion
      summary: Show the version of the formats in use
      responses:
        200: &version {description: The version., json: {$ref: ClusterVersion}}
    post:
      operationId: setClusterVersion
      summary: Raise that version
      requestBody: {required: true, json: {$ref: NewClusterVersion}}
      responses:
        200: *version
        409: It is lower, or a member cannot speak it.

components:
  parameters:
    member: {name: id, in: path, required: true, schema: {type: string}}
    fresh:
      name: fresh
      in: query
      description: Waits for every change that was committed before, or answers 503.
      schema: {type: boolean}
    detail:
      name: detail
      in: query
      description: Also asks the nodes themselves.
      schema: {type: boolean}

  schemas:
    Nodes:
      type: object
      required: [nodes]
      properties:
        nodes:
          type: array
          items:
            type: object
            required: [id, url]
            properties:
              id: {type: string}
              url: {type: string}

    Members:
      type: object
      required: [members]
      properties:
        members: {type: array, items: {$ref: Member}}

    Member:
      type: object
      required: [id, addr, rack, status, draining, owned_partitions, followed_partitions,
                 outbound_moves, voter, leader, heartbeat_age_seconds]
      properties:
        id: {type: string}
        addr: {type: string, description: Of its API.}
        rack: {type: string}
        status: {type: string, enum: [alive, dead]}
        draining: {type: boolean}
        owned_partitions: {type: integer}
        followed_partitions: {type: integer}
        outbound_moves: {type: integer}
        voter: {type: boolean}
        leader: {type: boolean}
        heartbeat_age_seconds: {type: integer}
        decommission_blocked: {$ref: Hindrances}
        node_status: {$ref: NodeStatus}
        status_error: {type: string, description: In place of `node_status`.}

    Hindrances:
      type: array
      description: Why a decommission is refused, or waits.
      items:
        type: object
        required: [code, message]
        properties:
          code:
            type: string
            enum: [below_min_voters, no_healthy_majority, no_receivers, owner_dead, below_replicas,
                   move_target, dispatch_backlog, node_status_unavailable, move_budget_full,
                   leader_transfer]
          message: {type: string}

    NodeStatus:
      type: object
      required: [node, draining, produce_in_flight, dispatch_backlog, moves, quarantine]
      properties:
        node: {type: string}
        draining: {type: boolean}
        produce_in_flight: {type: integer}
        dispatch_backlog: {type: integer, description: Accepted here and not yet with an owner.}
        moves: {type: array, items: {$ref: MoveWorker}, description: Those to this node.}
        quarantine:
          type: object
          required: [copies, bytes, list]
          properties:
            copies: {type: integer}
            bytes: {type: integer}
            list: {type: array, items: {$ref: QuarantinedCopy}}

    QuarantinedCopy:
      type: object
      description: A copy that was set aside. Leat never serves or removes it.
      required: [kind, topic, partition, dir, bytes, mod_time]
      properties:
        kind: {type: string, enum: [partition, topic_incarnation]}
        topic: {type: string}
        partition: {type: integer, description: -1 for a whole topic.}
        dir: {type: string}
        bytes: {type: integer}
        mod_time: {$ref: Time}

    DecommissionPreview:
      type: object
      required: [member, would_decommission, reasons, voter, owned_partitions, inbound_moves]
      properties:
        member: {type: string}
        would_decommission: {type: boolean}
        reasons: {$ref: Hindrances}
        voter: {type: boolean}
        owned_partitions: {type: integer}
        inbound_moves: {type: integer}

    DecommissionError:
      type: object
      required: [error]
      properties:
        error: {type: string}
        detail: {type: string}
        reasons: {$ref: Hindrances}

    ForgottenMember:
      type: object
      required: [id, voter]
      properties:
        id: {type: string}
        voter: {type: boolean}

    Moves:
      type: object
      required: [moves]
      properties:
        moves: {type: array, items: {$ref: Move}}

    Move:
      type: object
      required: [topic, partition, from, to, from_status, to_status]
      properties:
        topic: {type: string}
        partition: {type: integer}
        from: {type: string}
        to: {type: string}
        from_status: &status {type: string, enum: [alive, draining, dead, not_a_member]}
        to_status: *status
        kind: {type: string, enum: [copy, leadership], description: If it is replicated.}
        blocked: {type: string, enum: [target_not_member, target_dead, source_dead, no_leader]}
        worker: {$ref: MoveWorker}
        worker_error: {type: string, description: In place of `worker`.}

    MoveWorker:
      type: object
      description: The target's progress. For a replicated partition, only the phase and the start.
      required: [phase, started_at]
      properties:
        phase:
          type: string
          enum: [copying, frozen, flip_pending, waiting_for_source, blocked, handing_over,
                 waiting_for_leader]
        started_at: {$ref: Time}
        topic: {type: string}
        partition: {type: integer}
        source: {type: string}
        target: {type: string}
        attempts: {type: integer}
        last_error: {type: string}
        copied_bytes: {type: integer}
        blocked: {type: string, enum: [copy_unverifiable, source_dead_copy_behind]}

    MoveRequest:
      type: object
      required: [topic, partition, to]
      additionalProperties: false
      properties:
        topic: {type: string}
        partition: {type: integer, minimum: 0}
        to: {type: string, description: A member's id.}

    MoveResult:
      type: object
      required: [move]
      properties:
        move: {$ref: Move}
        note: {type: string}

    ClusterHealth:
      type: object
      required: [leaderless, under_replicated, below_min_in_sync, safe_to_stop]
      properties:
        leaderless: {type: integer, description: Partitions without a leader in reach.}
        under_replicated: {type: integer, description: With fewer sound copies than `replicas`.}
        below_min_in_sync: {type: integer, description: With fewer than a produce needs.}
        safe_to_stop: {$ref: Texts, description: Stop only one of these members. Then ask again.}

    Promotion:
      type: object
      required: [node, accept_loss]
      additionalProperties: false
      properties:
        node: {type: string}
        accept_loss: {type: boolean, const: true}

    ClusterVersion:
      type: object
      required: [version, members]
      properties:
        version: {type: integer}
        members:
          type: array
          items:
            type: object
            required: [id, max_version]
            properties:
              id: {type: string}
              max_version: {type: integer, description: The newest that it speaks.}

    NewClusterVersion:
      type: object
      required: [version]
      additionalProperties: false
      properties:
        version: {type: integer}
