tags:
  - name: namespaces
    description: Limits and defaults for the topics whose names share what precedes the first dot.

paths:
  /v1/namespaces:
    get:
      operationId: listNamespaces
      summary: List the namespaces that have rules
      parameters: [$ref: limit, $ref: page_token]
      responses:
        200: {description: A page of those that the caller may read., json: {$ref: NamespacePage}}

  /v1/namespaces/{ns}:
    parameters:
      - {name: ns, in: path, required: true, schema: {$ref: Name}}
    get:
      operationId: getNamespace
      summary: Show a namespace's rules and usage
      parameters: [$ref: fresh]
      responses:
        200: {description: The namespace., json: {$ref: Namespace}}
        404: It has no rules.
    put:
      operationId: putNamespace
      summary: Replace a namespace's rules
      description: New defaults apply at once to each topic that has no value of its own.
      requestBody: {required: true, json: {$ref: NamespaceRules}}
      responses:
        200: {description: It had rules before., json: {$ref: Namespace}}
        201: {description: It is new., json: {$ref: Namespace}}
        409: There are too many, or a topic cannot follow the defaults.
        412: The node lacks an object store.
    delete:
      operationId: deleteNamespace
      summary: Delete a namespace's rules
      responses:
        204: They are gone. Its topics stay.
        404: It has no rules.
        409: A topic cannot do without the defaults.

components:
  schemas:
    NamespaceRules:
      type: object
      description: A limit of 0 is none.
      additionalProperties: false
      properties: &rules
        team: {type: string, description: Any text of up to 256 bytes.}
        name_pattern:
          type: string
          description: What a new topic's name must match. A grant's pattern, or RE2.
        max_topics: {type: integer, minimum: 0}
        max_partitions: {type: integer, minimum: 0}
        max_bytes: {type: integer, minimum: 0, description: Every copy counts.}
        min_retention_ms: {type: integer, minimum: 0}
        defaults: {$ref: TopicSettings}
        quota: {$ref: Quota, description: All callers share it.}

    Namespace:
      type: object
      required: [name, usage]
      properties:
        <<: *rules
        name: {type: string}
        usage:
          type: object
          required: [topics, partitions, stored_bytes, bytes_in, bytes_out]
          properties:
            topics: {type: integer}
            partitions: {type: integer}
            stored_bytes: {type: integer}
            bytes_in: {type: integer, description: On this node since it started.}
            bytes_out: {type: integer}

    NamespacePage:
      type: object
      required: [namespaces, next_page_token]
      properties:
        namespaces: {type: array, items: {$ref: Namespace}}
        next_page_token: {$ref: NextPageToken}
