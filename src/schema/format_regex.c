/* format_regex.c: the syntax of ECMA-262's regular expressions. Nothing is compiled, since the
 * text comes from a payload. */
#include "schema/formats.h"
#include "schema/lexing.h"

/* What stands for no single character, such as \d. */
#define MANY_CHARACTERS (-1)
#define BAD_ESCAPE (-2)

static bool is_name_byte(char c)
{
    return is_ascii_alphanumeric(c) || c == '_' || c == '$' || !is_ascii(c);
}

static bool is_property_byte(char c)
{
    return is_ascii_alphanumeric(c) || c == '_' || c == '=';
}

static bool take_group_name(struct slice *rest)
{
    return take_text(rest, "<") && !is_ascii_digit(peek_at(*rest, 0)) &&
           take_while(rest, is_name_byte).size && take_text(rest, ">");
}

static int32_t take_hex(struct slice *rest, size_t count)
{
    int32_t number = count >= 1 && count <= 6 ? 0 : BAD_ESCAPE;
    for (size_t i = 0; i < count && number != BAD_ESCAPE; i++) {
        char digit = peek_at(take_bytes(rest, 1), 0);
        number = is_hex_digit(digit) ? number * 16 + (int32_t)hex_digit_value(digit) : BAD_ESCAPE;
    }
    return number;
}

static int32_t take_unicode_escape(struct slice *rest)
{
    if (!take_text(rest, "{"))
        return take_hex(rest, 4);
    struct slice digits = take_while(rest, is_hex_digit);
    return take_text(rest, "}") ? take_hex(&digits, digits.size) : BAD_ESCAPE;
}

/* What follows a backslash. */
static int32_t take_escape(struct slice *rest)
{
    static const char controls[] = "btnvfr"; /* From U+0008 on. */
    if (rest->size == 0)
        return BAD_ESCAPE;
    char letter = rest->data[0];
    int32_t code_point = (int32_t)take_code_point(rest);
    switch (letter) {
    case 'c':
        letter = peek_at(take_bytes(rest, 1), 0);
        return is_ascii_letter(letter) ? letter % 32 : BAD_ESCAPE;
    case 'x':
        return take_hex(rest, 2);
    case 'u':
        return take_unicode_escape(rest);
    case 'k':
        return take_group_name(rest) ? MANY_CHARACTERS : BAD_ESCAPE;
    case 'p':
    case 'P':
        return take_text(rest, "{") && take_while(rest, is_property_byte).size &&
                       take_text(rest, "}")
                   ? MANY_CHARACTERS
                   : BAD_ESCAPE;
    default:
        if (is_one_of(letter, controls))
            return '\b' + (int32_t)(strchr(controls, letter) - controls);
        if (is_one_of(letter, "BdDsSwW0123456789"))
            return MANY_CHARACTERS;
        return is_ascii_letter(letter) ? BAD_ESCAPE : code_point;
    }
}

static int32_t take_character(struct slice *rest)
{
    return take_text(rest, "\\") || rest->size == 0 ? take_escape(rest)
                                                    : (int32_t)take_code_point(rest);
}

static bool take_class(struct slice *rest)
{
    take_text(rest, "^");
    while (!take_text(rest, "]")) {
        int32_t low = take_character(rest);
        int32_t high =
            peek_at(*rest, 1) != ']' && take_text(rest, "-") ? take_character(rest) : low;
        if (low == BAD_ESCAPE || high == BAD_ESCAPE || (high != MANY_CHARACTERS && high < low))
            return false;
    }
    return true;
}

static bool is_flag(char c)
{
    return is_one_of(c, "ims-");
}

/* What follows "(?". */
static bool take_group_kind(struct slice *rest)
{
    if (take_text(rest, "=") || take_text(rest, "!") || take_text(rest, "<=") ||
        take_text(rest, "<!"))
        return true;
    if (peek_at(*rest, 0) == '<')
        return take_group_name(rest);
    take_while(rest, is_flag);
    return take_text(rest, ":");
}

/* A brace that starts no quantifier is an ordinary character. */
static bool take_quantifier(struct slice *rest, bool *is_in_order)
{
    struct slice after = *rest;
    uint64_t min = 0;
    uint64_t max = 0;
    if (is_one_of(peek_at(after, 0), "*+?")) {
        take_bytes(&after, 1);
    } else {
        if (!take_text(&after, "{") || !take_decimal(&after, &min))
            return false;
        if (!take_text(&after, ",") || !take_decimal(&after, &max))
            max = min;
        if (!take_text(&after, "}"))
            return false;
    }
    take_text(&after, "?");
    *is_in_order = min <= max;
    *rest = after;
    return true;
}

bool is_ecma_regex(struct slice text)
{
    size_t depth = 0;
    bool is_valid = true;
    for (bool follows_atom = false; is_valid && text.size;) {
        char c = text.data[0];
        bool is_quantifier = take_quantifier(&text, &is_valid);
        if (is_quantifier) {
            is_valid &= follows_atom;
        } else if (take_text(&text, "(")) {
            depth++;
            is_valid = !take_text(&text, "?") || take_group_kind(&text);
        } else if (take_text(&text, ")")) {
            is_valid = depth-- > 0;
        } else {
            is_valid =
                take_text(&text, "[") ? take_class(&text) : take_character(&text) != BAD_ESCAPE;
        }
        follows_atom = !is_quantifier && !is_one_of(c, "(|^$");
    }
    return is_valid && depth == 0;
}
