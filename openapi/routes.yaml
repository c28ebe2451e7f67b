tags:
  - {name: routes, description: Copying by rules and mapping subjects.}

paths:
  /v1/routes:
    get:
      operationId: listRoutes
      summary: List routes
      parameters: [$ref: limit, $ref: page_token]
      responses:
        200: {description: A page of routes by name., json: {$ref: RoutePage}}

  /v1/routes/{name}:
    parameters: [$ref: route]
    get:
      operationId: getRoute
      summary: Show a route and its accounts
      responses: &route_responses
        200: {description: The route., json: {$ref: Route}}
        404: There is no such route.
    put:
      operationId: putRoute
      summary: Create or replace a route
      parameters:
        - $ref: dry_run
        - name: base
          in: query
          description: The version that it must replace, as a plan gives it, or `none`.
          schema: {type: string}
      requestBody: {required: true, json: {$ref: RouteRules}}
      responses:
        200: {description: It replaces one., json: {$ref: Route}}
        201: {description: It is new., json: {$ref: Route}}
        404: One of its topics does not exist.
        409: It would close a cycle or pass a limit, a topic cannot take part, or `base` is stale.
    delete:
      operationId: deleteRoute
      summary: Delete a route
      responses:
        204: It is gone. What it had not yet copied is never copied.
        404: There is no such route.

  /v1/routes/{name}/pause:
    parameters: [$ref: route]
    post: {operationId: pauseRoute, summary: Pause a route, responses: *route_responses}

  /v1/routes/{name}/resume:
    parameters: [$ref: route]
    post: {operationId: resumeRoute, summary: Resume a route, responses: *route_responses}

  /v1/routes/{name}/skip:
    parameters: [$ref: route]
    post:
      operationId: skipRouteMessage
      summary: Let a blocked port pass over its message
      requestBody: {required: true, json: {$ref: PortSkip}}
      responses:
        <<: *route_responses
        404: There is no such route or port.
        409: The port is not blocked, or stands at another message.

  /v1/mappings:
    get:
      operationId: getMappings
      summary: Show the subject mappings
      responses:
        200: {description: All of them., json: {$ref: Mappings}}
    put:
      operationId: putMappings
      summary: Replace all subject mappings
      parameters:
        - name: force
          in: query
          description: Accepts a set in which some partition numbers reach no topic.
          schema: {type: boolean}
        - $ref: dry_run
      requestBody: {required: true, json: {$ref: NewMappings}}
      responses:
        200: {description: The new set., json: {$ref: Mappings}}
        409: {description: Some partition numbers would reach no topic., json: {$ref: MappingError}}

components:
  parameters:
    route: {name: name, in: path, required: true, schema: {$ref: Name}}

  schemas:
    RouteRules:
      type: object
      required: [from, mode, ports]
      additionalProperties: false
      properties:
        <<: &rules
          from: {type: string, description: The topic that it reads.}
          mode: {type: string, enum: [clone, round-robin, conditional]}
          field: {$ref: Field, description: What a conditional route goes by.}
          fallback: {type: string, description: The port for what no `match` lists.}
          start: {type: string, enum: [latest, earliest], description: Where a new route begins.}
          validate: {$ref: RouteValidation}
          ports:
            type: object
            description: By name.
            maxProperties: 64
            additionalProperties: {$ref: Port}
        name: &ignored {description: Ignored. So a route can be put as it was read.}
        paused: *ignored
        accounts: *ignored

    Route:
      type: object
      required: [name, from, mode, ports, paused]
      properties:
        <<: *rules
        name: {type: string}
        paused: {type: boolean}
        accounts: {$ref: RouteAccounts, description: Absent in a dry run of new rules.}

    RoutePage:
      type: object
      required: [routes, next_page_token]
      properties:
        routes: {type: array, items: {$ref: Route}}
        next_page_token: {$ref: NextPageToken}

    RouteValidation:
      type: object
      required: [schema, invalid]
      additionalProperties: false
      properties:
        schema: {$ref: JsonSchema}
        invalid: {type: string, description: The port for what fails.}

    Port:
      type: object
      required: [to]
      additionalProperties: false
      properties:
        to: {type: string, description: The topic.}
        match:
          type: array
          description: In a conditional route, the values of `field` that go here.
          items: {type: [string, number, boolean, 'null']}
        when: {$ref: Filter, description: In a clone route.}
        delay_ms: {type: integer}
        carry:
          type: string
          enum: [payload, signal]
          description: A signal has the message's place instead of its payload.

    Field:
      type: string
      description: >-
        A dotted path or a JSON Pointer into the payload; or `$key`, `$subject` or `$header.<name>`.
      examples: [order.items.0.sku]

    Filter:
      type: object
      description: One of `all`, `any` and `not`; or a test, of `field`, `op` and `value`.
      additionalProperties: false
      properties:
        all: {type: array, items: {$ref: Filter}}
        any: {type: array, items: {$ref: Filter}}
        not: {$ref: Filter}
        field: {$ref: Field}
        op: {type: string, enum: ['==', '!=', '<', '<=', '>', '>=', in, prefix, matches, exists]}
        value: {description: 'A string, number, boolean or `null`; for `in`, a list of those.'}

    RouteAccounts:
      type: object
      required: [input, ports, unexplained]
      properties:
        input: {type: integer, description: Each port explains all of these messages.}
        ports: {type: object, additionalProperties: {$ref: PortAccount}}
        unexplained: {type: integer, description: Anything but 0 is a bug.}
        partial: {type: boolean, description: Some owner of the source did not report.}

    PortAccount:
      type: object
      required: [sent, filtered, elsewhere, skipped, expired, lag_messages, lag_ms, state]
      properties:
        sent: {type: integer, description: Durable in the destination.}
        filtered: {type: integer, description: Refused by its `when`.}
        elsewhere: {type: integer, description: Gone to other ports.}
        skipped: {type: integer, description: 'Skipped by request, erased or unreadable.'}
        expired: {type: integer, description: Removed first by retention or compaction.}
        lag_messages: {type: integer, description: Not yet decided on.}
        lag_ms: {type: integer, description: The age of the oldest of those.}
        state: {type: string, enum: [running, paused, blocked, draining]}
        blocked:
          type: object
          description: The first message that no port can take.
          required: [partition, offset]
          properties:
            partition: {type: integer}
            offset: {type: integer}
            reason: {type: string, description: Only for a caller who may consume the source.}

    PortSkip:
      type: object
      description: '`partition` and `offset` make the request safe to repeat.'
      required: [port]
      additionalProperties: false
      properties:
        port: {type: string}
        partition: {type: integer, minimum: 0}
        offset: {type: integer, minimum: 0}

    NewMappings:
      type: object
      required: [mappings]
      additionalProperties: false
      properties:
        mappings: &mappings
          type: object
          description: Each source pattern, and its destination.
          additionalProperties: {type: string}
          examples: ['orders.*': 'orders.$1.{{partition(3,1)}}']

    Mappings:
      type: object
      required: [mappings]
      properties:
        mappings: *mappings
        <<: &coverage
          uncovered: {$ref: Texts, description: Up to 100 subjects that reach no topic.}
          incomplete: {type: boolean, description: A limit was met or an owner is silent.}
        moving:
          type: array
          description: In a dry run, the topics that may lose keys.
          items:
            type: object
            required: [topic, unacked_messages]
            properties:
              topic: {type: string}
              unacked_messages: {type: integer}

    MappingError:
      type: object
      required: [error]
      properties:
        <<: *coverage
        error: {type: string}
        detail: {type: string}
