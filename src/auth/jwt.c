#include "auth/jwt.h"

#include "auth/jwt_keys.h"
#include "base/duration.h"

/* Later than any clock, and exact as a double. */
#define SECONDS_MAX 1e12

/* NULL unless it is an object whose members all differ. */
static json_t *decode_object(struct slice part, struct buffer *scratch)
{
    json_t *value = jwt_decode(part, scratch)
                        ? json_loadb(scratch->data, scratch->size,
                                     JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL)
                        : NULL;
    if (json_is_object(value))
        return value;
    json_decref(value);
    return NULL;
}

static uint64_t time_ms_of(const json_t *seconds)
{
    return (uint64_t)(CLAMP(json_number_value(seconds), 0, SECONDS_MAX) * MS_PER_SECOND);
}

static bool names_audience(const json_t *claim, const char *audience)
{
    return jwt_text_is(claim, audience) || jwt_list_has(claim, audience);
}

/* NULL if they hold. */
static const char *read_claims(const json_t *body, const struct jwt_rules *rules, uint64_t now_ms,
                               struct jwt_claims *claims)
{
    const json_t *expiry = json_object_get(body, "exp");
    const json_t *start = json_object_get(body, "nbf");
    const char *subject = json_string_value(json_object_get(body, "sub"));
    if (!jwt_text_is(json_object_get(body, "iss"), rules->issuer))
        return "the JWT is from another issuer";
    if (!names_audience(json_object_get(body, "aud"), rules->audience))
        return "the JWT is for another audience";
    if (!json_is_number(expiry))
        return "the JWT has no expiry";
    claims->expires_at_ms = time_ms_of(expiry) + JWT_LEEWAY_MS;
    if (now_ms >= claims->expires_at_ms)
        return "the JWT has expired";
    if (start && (!json_is_number(start) || now_ms + JWT_LEEWAY_MS < time_ms_of(start)))
        return "the JWT is not valid yet";
    if (!subject || strlen(subject) > USER_NAME_MAX)
        return "the JWT's subject is no user";
    memcpy(claims->subject, subject, strlen(subject) + 1);
    return NULL;
}

/* Keys that the header brings along or points to are never looked at. */
static enum jwt_result check_signature(const struct jwt_keys *keys, const json_t *header,
                                       struct slice text, struct slice signature,
                                       uint64_t *fingerprint, const char **cause)
{
    const json_t *algorithm = json_object_get(header, "alg");
    *cause = "the JWT is not signed with RS256 or ES256";
    if (!jwt_text_is(algorithm, "RS256") && !jwt_text_is(algorithm, "ES256"))
        return JWT_REFUSED;
    *cause = "the JWT has critical extensions";
    if (json_object_get(header, "crit"))
        return JWT_REFUSED;
    enum jwt_result result = jwt_keys_verify(keys, json_string_value(algorithm),
                                             json_string_value(json_object_get(header, "kid")),
                                             text, signature, fingerprint);
    *cause = result == JWT_UNKNOWN_KEY ? "the JWT's key is not the issuer's"
                                       : "the JWT's signature is wrong";
    return result;
}

enum jwt_result jwt_verify(const struct jwt_keys *keys, const struct jwt_rules *rules,
                           struct slice token, uint64_t now_ms, struct jwt_claims *claims,
                           const char **cause)
{
    *cause = "the JWT is longer than 16 KiB";
    if (token.size > JWT_BYTES_MAX)
        return JWT_REFUSED;
    *cause = "neither a token nor a JWT";
    struct buffer bytes = {0};
    struct slice rest = token;
    json_t *header = decode_object(slice_cut(&rest, '.'), &bytes);
    json_t *body = decode_object(slice_cut(&rest, '.'), &bytes);
    enum jwt_result result = JWT_REFUSED;
    if (header && body && jwt_decode(rest, &bytes))
        result = check_signature(keys, header, slice_prefix(token, token.size - rest.size - 1),
                                 buffer_slice(&bytes), &claims->key_fingerprint, cause);
    if (result == JWT_OK) {
        *cause = read_claims(body, rules, now_ms, claims);
        result = *cause ? JWT_REFUSED : JWT_OK;
    }
    json_decref(header);
    json_decref(body);
    buffer_free(&bytes);
    return result;
}
