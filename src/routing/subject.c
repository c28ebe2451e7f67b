#include "routing/subject.h"

#include "base/utf8.h"

static bool check_token(struct slice token, size_t number, bool is_pattern, bool is_last,
                        struct error *error)
{
    if (token.size == 0)
        return error_set(error, "token %zu is empty", number);
    if (is_pattern && (slice_is(token, "*") || (is_last && slice_is(token, ">"))))
        return true;
    for (size_t i = 0; i < token.size; i++) {
        unsigned char c = (unsigned char)token.data[i];
        if (c <= ' ' || c == 0x7f)
            return error_set(error, "token %zu holds a space or a control character", number);
        if (c == '*' || c == '>')
            return error_set(error, "token %zu holds %c, %s", number, c,
                             !is_pattern ? "which only a pattern may"
                             : c == '*'  ? "which must be a whole token"
                                         : "which must be the whole last token");
    }
    return true;
}

static bool check(struct slice text, bool is_pattern, struct error *error)
{
    if (text.size == 0)
        return error_set(error, "it is empty");
    if (text.size > SUBJECT_BYTES_MAX)
        return error_set(error, "it is longer than %d bytes", SUBJECT_BYTES_MAX);
    if (!utf8_is_valid(text))
        return error_set(error, "it is not UTF-8");
    for (size_t number = 1; number <= SUBJECT_TOKENS_MAX; number++) {
        size_t left = text.size;
        struct slice token = slice_cut(&text, '.');
        bool is_last = token.size == left;
        if (!check_token(token, number, is_pattern, is_last, error))
            return false;
        if (is_last)
            return true;
    }
    return error_set(error, "it has more than %d tokens", SUBJECT_TOKENS_MAX);
}

bool subject_check(struct slice subject, struct error *error)
{
    return check(subject, false, error);
}

bool subject_pattern_check(struct slice pattern, struct error *error)
{
    return check(pattern, true, error);
}

bool subject_matches(struct slice pattern, struct slice subject)
{
    if (subject.size && subject.data[subject.size - 1] == '.')
        return false;
    while (pattern.size && subject.size) {
        struct slice wanted = slice_cut(&pattern, '.');
        struct slice token = slice_cut(&subject, '.');
        if (token.size && slice_is(wanted, ">"))
            return true;
        if (token.size == 0 || !(slice_is(wanted, "*") || slice_equal(wanted, token)))
            return false;
    }
    return pattern.size == 0 && subject.size == 0;
}

bool subject_patterns_overlap(struct slice a, struct slice b)
{
    while (a.size && b.size) {
        struct slice of_a = slice_cut(&a, '.');
        struct slice of_b = slice_cut(&b, '.');
        if (slice_is(of_a, ">") || slice_is(of_b, ">"))
            return true;
        if (!slice_is(of_a, "*") && !slice_is(of_b, "*") && !slice_equal(of_a, of_b))
            return false;
    }
    return a.size == 0 && b.size == 0;
}
