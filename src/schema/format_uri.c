/* format_uri.c: URIs (RFC 3986), IRIs (RFC 3987) and URI templates (RFC 6570). */
#include "schema/formats.h"
#include "schema/lexing.h"

#define UNRESERVED_AND_SUB_DELIMITERS "-._~!$&'()*+,;="
#define PREFIX_LENGTH_MAX 9999

enum repertoire { REPERTOIRE_ASCII, REPERTOIRE_PUBLIC, REPERTOIRE_PRIVATE_TOO };

static bool is_in_repertoire(uint32_t c, enum repertoire repertoire)
{
    bool is_private = (c >= 0xe000 && c <= 0xf8ff) || c >= 0xf0000;
    bool is_barred = c < 0xa0 || (c >= 0xfdd0 && c <= 0xfdef) || (c >= 0xfff0 && c <= 0xffff) ||
                     (c & 0xffff) >= 0xfffe || (c >= 0xe0000 && c <= 0xe0fff);
    return !is_barred && repertoire >= (is_private ? REPERTOIRE_PRIVATE_TOO : REPERTOIRE_PUBLIC);
}

/* Takes what any part of a URI may hold, and `extras`. */
static void take_run(struct slice *rest, const char *extras, enum repertoire repertoire)
{
    while (rest->size) {
        char c = rest->data[0];
        struct slice after = *rest;
        uint32_t code_point = take_code_point(&after);
        if (!is_ascii_alphanumeric(c) && !is_one_of(c, extras) &&
            !is_one_of(c, UNRESERVED_AND_SUB_DELIMITERS) && !starts_with_percent_escape(*rest) &&
            !is_in_repertoire(code_point, repertoire))
            return;
        *rest = after;
    }
}

static bool is_scheme_byte(char c)
{
    return is_ascii_alphanumeric(c) || is_one_of(c, "+-.");
}

static bool take_scheme(struct slice *rest)
{
    struct slice after = *rest;
    if (!is_ascii_letter(peek_at(take_while(&after, is_scheme_byte), 0)) || !take_text(&after, ":"))
        return false;
    *rest = after;
    return true;
}

static bool is_not_closing_bracket(char c)
{
    return c != ']';
}

static bool is_ip_literal(struct slice text)
{
    if (!take_text(&text, "v") && !take_text(&text, "V"))
        return is_ipv6(text);
    if (take_while(&text, is_hex_digit).size == 0 || !take_text(&text, ".") || text.size == 0 ||
        memchr(text.data, '%', text.size))
        return false;
    take_run(&text, ":", REPERTOIRE_ASCII);
    return text.size == 0;
}

static bool take_authority(struct slice *rest, enum repertoire repertoire)
{
    struct slice after_user = *rest;
    take_run(&after_user, ":", repertoire);
    if (take_text(&after_user, "@"))
        *rest = after_user;
    if (!take_text(rest, "["))
        take_run(rest, "", repertoire);
    else if (!is_ip_literal(take_while(rest, is_not_closing_bracket)) || !take_text(rest, "]"))
        return false;
    if (take_text(rest, ":"))
        take_while(rest, is_ascii_digit);
    return rest->size == 0 || is_one_of(rest->data[0], "/?#");
}

static bool is_reference(struct slice text, bool needs_scheme, enum repertoire repertoire)
{
    bool has_scheme = take_scheme(&text);
    if (needs_scheme && !has_scheme)
        return false;
    if (take_text(&text, "//") && !take_authority(&text, repertoire))
        return false;
    /* A colon in the first segment would read as the end of a scheme. */
    take_run(&text, "@", repertoire);
    if (!has_scheme && peek_at(text, 0) == ':')
        return false;
    take_run(&text, "/:@", repertoire);
    if (take_text(&text, "?"))
        take_run(&text, "/:@?", repertoire ? REPERTOIRE_PRIVATE_TOO : REPERTOIRE_ASCII);
    if (take_text(&text, "#"))
        take_run(&text, "/:@?", repertoire);
    return text.size == 0;
}

bool is_uri(struct slice text)
{
    return is_reference(text, true, REPERTOIRE_ASCII);
}

bool is_uri_reference(struct slice text)
{
    return is_reference(text, false, REPERTOIRE_ASCII);
}

bool is_iri(struct slice text)
{
    return is_reference(text, true, REPERTOIRE_PUBLIC);
}

bool is_iri_reference(struct slice text)
{
    return is_reference(text, false, REPERTOIRE_PUBLIC);
}

static bool take_variable(struct slice *rest)
{
    do {
        size_t size = rest->size;
        while (is_ascii_alphanumeric(peek_at(*rest, 0)) || peek_at(*rest, 0) == '_' ||
               starts_with_percent_escape(*rest))
            take_bytes(rest, 1);
        if (rest->size == size)
            return false;
    } while (take_text(rest, "."));
    uint64_t length = 0;
    if (take_text(rest, ":"))
        return peek_at(*rest, 0) != '0' && take_decimal(rest, &length) &&
               length <= PREFIX_LENGTH_MAX;
    take_text(rest, "*");
    return true;
}

bool is_uri_template(struct slice text)
{
    for (;;) {
        take_run(&text, "/:@?#[]", REPERTOIRE_PRIVATE_TOO);
        if (!take_text(&text, "{"))
            return text.size == 0;
        take_bytes(&text, is_one_of(peek_at(text, 0), "+#./;?&"));
        do {
            if (!take_variable(&text))
                return false;
        } while (take_text(&text, ","));
        if (!take_text(&text, "}"))
            return false;
    }
}
