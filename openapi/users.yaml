tags:
  - {name: users, description: 'Users, their grants, tokens and quotas.'}

paths:
  /v1/whoami:
    get:
      operationId: whoami
      summary: Show the caller
      responses:
        200: {description: The caller., json: {$ref: Caller}}

  /v1/users:
    get:
      operationId: listUsers
      summary: List users
      responses:
        200: {description: All of them by name., json: {type: array, items: {$ref: User}}}
    post:
      operationId: createUser
      summary: Create a user
      requestBody: {required: true, json: {$ref: NewUser}}
      responses:
        201: {description: The user., json: {$ref: User}}
        409: The name is taken, or there are too many users.

  /v1/users/{username}:
    parameters: [$ref: username]
    get:
      operationId: getUser
      summary: Show a user
      parameters: [$ref: fresh]
      responses: &user_responses
        200: {description: The user., json: {$ref: User}}
        404: &missing There is no such user.
    delete:
      operationId: deleteUser
      summary: Delete a user and its tokens
      responses:
        204: It is gone. Its topics stay.
        404: *missing

  /v1/users/{username}/grants:
    parameters: [$ref: username]
    put:
      operationId: putGrants
      summary: Replace a user's grants
      requestBody: {required: true, json: {$ref: NewGrants}}
      responses: *user_responses

  /v1/users/{username}/password:
    parameters: [$ref: username]
    put:
      operationId: putPassword
      summary: Change a password
      requestBody: {required: true, json: {$ref: PasswordChange}}
      responses:
        204: It is changed.
        404: *missing

  /v1/users/{username}/quota:
    parameters: [$ref: username]
    get:
      operationId: getQuota
      summary: Show a user's quota
      parameters: [$ref: fresh]
      responses:
        200: {description: The quota., json: {$ref: Quota}}
        404: *missing
    put:
      operationId: putQuota
      summary: Replace a user's quota
      requestBody: {required: true, json: {$ref: Quota}}
      responses: *user_responses

  /v1/users/{username}/tokens:
    parameters: [$ref: username]
    get:
      operationId: listTokens
      summary: List a user's tokens
      responses:
        200: {description: Those that have not expired., json: {type: array, items: {$ref: Token}}}
        404: *missing
    post:
      operationId: createToken
      summary: Make a token
      requestBody: {required: true, json: {$ref: TokenRequest}}
      responses:
        201: {description: The token with its secret., json: {$ref: NewToken}}
        404: *missing
        409: The user has 64.

  /v1/users/{username}/tokens/{id}:
    parameters:
      - $ref: username
      - {name: id, in: path, required: true, schema: {$ref: Id}}
    delete:
      operationId: revokeToken
      summary: Revoke a token
      responses:
        204: It stops working at once.
        404: There is no such user or token.

components:
  parameters:
    username: {name: username, in: path, required: true, schema: {$ref: UserName}}

  schemas:
    UserName:
      type: string
      pattern: '^[A-Za-z0-9._-]{1,64}$'

    Grant:
      type: object
      required: [action]
      additionalProperties: false
      properties:
        action:
          type: string
          enum: [produce, consume, create, describe, alter, delete, seek, replicate, admin]
        patterns:
          $ref: Texts
          description: Each is a topic's name, or a prefix and `*`. `admin` takes none.
        effect: {type: string, enum: [allow, deny], description: A denial beats any allow.}

    Grants:
      type: array
      maxItems: 256
      items: {$ref: Grant}

    NewGrants:
      type: object
      additionalProperties: false
      properties:
        grants: {$ref: Grants}

    Quota:
      type: object
      description: A field that is 0 or left out is no limit.
      additionalProperties: false
      properties:
        produce_bytes_per_second: {type: integer, minimum: 0}
        consume_bytes_per_second: {type: integer, minimum: 0}
        max_connections: {type: integer, minimum: 0}

    NewUser:
      type: object
      required: [username, password]
      additionalProperties: false
      properties:
        username: {$ref: UserName}
        password: &password {type: string, format: password, description: 1 to 72 bytes.}
        grants: {$ref: Grants}

    PasswordChange:
      type: object
      required: [new_password]
      additionalProperties: false
      properties:
        new_password: *password
        current_password: {<<: *password, description: An admin needs none.}

    User:
      type: object
      required: [username, created_at_ms, updated_at_ms]
      properties:
        <<: &rights
          username: {type: string}
          grants: {$ref: Grants}
          root: {type: boolean}
          quota: {$ref: Quota}
        created_at_ms: {type: integer}
        updated_at_ms: {type: integer}

    Caller:
      type: object
      description: With security off it has only `via`.
      required: [via]
      properties:
        <<: *rights
        via: {type: string, enum: [password, token, certificate, jwt, none]}
        token_grants: {$ref: Grants, description: Those of a narrow token.}

    TokenRequest:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: {$ref: UserName}
        ttl_ms: {type: integer, description: Up to ten years. Without it the token never expires.}
        grants: {$ref: Grants, description: Narrows it to what both these and its user's allow.}

    Token:
      type: object
      required: [id, name, created_at_ms]
      properties: &token
        id: {$ref: Id}
        name: {type: string}
        created_at_ms: {type: integer}
        expires_at_ms: {type: integer}
        grants: {$ref: Grants}

    NewToken:
      type: object
      required: [id, name, created_at_ms, token]
      properties:
        <<: *token
        token: {type: string, description: The secret. It is shown only this once.}
