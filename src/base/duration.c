#include "base/duration.h"

#include <inttypes.h>

#define SECOND_NS ((uint64_t)(MS_PER_SECOND * NS_PER_MS))
#define MINUTE_NS (60 * SECOND_NS)
#define HOUR_NS (60 * MINUTE_NS)

static const char fault_range[] = "out of range: the longest is about 292 years";

static bool is_unit_letter(char c)
{
    return !is_ascii_digit(c) && c != '.';
}

static struct slice take_while(struct slice *rest, bool (*wanted)(char))
{
    struct slice taken = {rest->data, 0};
    while (taken.size < rest->size && wanted(rest->data[taken.size]))
        taken.size++;
    *rest = slice_after(*rest, taken.size);
    return taken;
}

static bool take_char(struct slice *rest, char wanted)
{
    bool found = rest->size && rest->data[0] == wanted;
    *rest = slice_after(*rest, found ? 1 : 0);
    return found;
}

/* 0 for an unknown unit. */
static uint64_t unit_ns_of(struct slice name)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {
        {"ns", 1},
        {"us", NS_PER_US},
        {"\u00b5s", NS_PER_US}, /* The micro sign. */
        {"\u03bcs", NS_PER_US}, /* The Greek letter, which looks the same. */
        {"ms", NS_PER_MS},
        {"s", SECOND_NS},
        {"m", MINUTE_NS},
        {"h", HOUR_NS},
        {"d", 24 * HOUR_NS},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (slice_is(name, units[i].name))
            return units[i].ns;
    }
    return 0;
}

/* Going from the last digit to the first rounds down exactly, however many digits there are. */
static uint64_t fraction_ns(struct slice digits, uint64_t unit_ns)
{
    uint64_t ns = 0;
    for (size_t i = digits.size; i > 0; i--)
        ns = (ns + (uint64_t)(digits.data[i - 1] - '0') * unit_ns) / 10;
    return ns;
}

/* Adds one number with its unit to `total_ns`. Returns NULL or a fault. */
static const char *take_term(struct slice *rest, uint64_t *total_ns)
{
    struct slice whole = take_while(rest, is_ascii_digit);
    struct slice fraction = take_char(rest, '.') ? take_while(rest, is_ascii_digit) : SLICE("");
    if (whole.size + fraction.size == 0)
        return "expected a number and a unit, such as 30s";
    struct slice unit = take_while(rest, is_unit_letter);
    if (unit.size == 0)
        return "missing unit: use ns, us, ms, s, m, h or d";
    uint64_t unit_ns = unit_ns_of(unit);
    if (unit_ns == 0)
        return "unknown unit: use ns, us, ms, s, m, h or d";

    uint64_t ns = 0;
    for (size_t i = 0; i < whole.size; i++) {
        if (__builtin_mul_overflow(ns, 10, &ns) ||
            __builtin_add_overflow(ns, (uint64_t)(whole.data[i] - '0') * unit_ns, &ns))
            return fault_range;
    }
    if (__builtin_add_overflow(ns, fraction_ns(fraction, unit_ns), &ns) ||
        __builtin_add_overflow(*total_ns, ns, total_ns))
        return fault_range;
    return NULL;
}

const char *duration_parse(struct slice text, int64_t *ns)
{
    bool negative = take_char(&text, '-');
    if (!negative)
        take_char(&text, '+');

    uint64_t total_ns = 0;
    if (!slice_is(text, "0")) {
        do {
            const char *fault = take_term(&text, &total_ns);
            if (fault)
                return fault;
        } while (text.size);
    }
    int64_t signed_ns = 0;
    if (__builtin_mul_overflow(total_ns, negative ? -1 : 1, &signed_ns))
        return fault_range;
    *ns = signed_ns;
    return NULL;
}

/* `unit_ns` is a power of ten. The fraction has no trailing zeros. */
static void put_term(struct buffer *out, uint64_t ns, uint64_t unit_ns, const char *unit)
{
    buffer_put_decimal(out, ns / unit_ns);
    if (ns % unit_ns)
        buffer_put_char(out, '.');
    for (uint64_t rest = ns % unit_ns; rest; rest = rest * 10 % unit_ns)
        buffer_put_char(out, (char)('0' + rest * 10 / unit_ns));
    buffer_put_text(out, unit);
}

uint64_t duration_ceiling_ms(int64_t ns)
{
    return ns > 0 ? (uint64_t)((ns - 1) / NS_PER_MS + 1) : 0;
}

void duration_put(struct buffer *out, int64_t ns)
{
    if (ns < 0)
        buffer_put_char(out, '-');
    uint64_t magnitude = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
    if (magnitude >= HOUR_NS)
        put_term(out, magnitude / HOUR_NS, 1, "h");
    if (magnitude >= MINUTE_NS)
        put_term(out, magnitude % HOUR_NS / MINUTE_NS, 1, "m");

    if (magnitude >= SECOND_NS || magnitude == 0)
        put_term(out, magnitude % MINUTE_NS, SECOND_NS, "s");
    else if (magnitude >= NS_PER_MS)
        put_term(out, magnitude, NS_PER_MS, "ms");
    else if (magnitude >= NS_PER_US)
        put_term(out, magnitude, NS_PER_US, "\u00b5s");
    else
        put_term(out, magnitude, 1, "ns");
}

void duration_put_briefly(struct buffer *out, uint64_t ms)
{
    static const struct {
        const char *name;
        uint64_t ms;
    } units[] = {{"d", 24 * MS_PER_HOUR},
                 {"h", MS_PER_HOUR},
                 {"m", 60 * MS_PER_SECOND},
                 {"s", MS_PER_SECOND},
                 {"ms", 1}};
    if (ms == 0)
        buffer_put_text(out, "0s");
    for (size_t i = 0; i < COUNT_OF(units); ms %= units[i++].ms)
        if (ms >= units[i].ms)
            buffer_printf(out, "%" PRIu64 "%s", ms / units[i].ms, units[i].name);
}
