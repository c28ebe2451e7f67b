/* format_time.c: dates, times and durations, as RFC 3339 has them. */
#include "schema/formats.h"
#include "schema/lexing.h"

#define MINUTES_PER_DAY (24 * 60)

static inline bool take_field(struct slice *rest, size_t width, int max, int *number)
{
    *number = 0;
    for (size_t i = 0; i < width; i++) {
        if (!is_ascii_digit(peek_at(*rest, i)))
            return false;
        *number = *number * 10 + (rest->data[i] - '0');
    }
    *rest = slice_after(*rest, width);
    return *number <= max;
}

static bool take_date(struct slice *rest)
{
    static const int month_days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year = 0;
    int month = 0;
    int day = 0;
    if (!take_field(rest, 4, 9999, &year) || !take_text(rest, "-") ||
        !take_field(rest, 2, 12, &month) || !take_text(rest, "-"))
        return false;
    bool has_leap_day = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return take_field(rest, 2, month_days[month] + has_leap_day, &day) && day > 0;
}

static bool take_hour_and_minute(struct slice *rest, int *minutes)
{
    int hour = 0;
    if (!take_field(rest, 2, 23, &hour) || !take_text(rest, ":") ||
        !take_field(rest, 2, 59, minutes))
        return false;
    *minutes += 60 * hour;
    return true;
}

bool is_date(struct slice text)
{
    return take_date(&text) && text.size == 0;
}

bool is_time(struct slice text)
{
    int minutes = 0;
    int second = 0;
    int offset = 0;
    if (!take_hour_and_minute(&text, &minutes) || !take_text(&text, ":") ||
        !take_field(&text, 2, 60, &second))
        return false;
    if (take_text(&text, ".") && take_while(&text, is_ascii_digit).size == 0)
        return false;
    char zone = ascii_lower(peek_at(take_bytes(&text, 1), 0));
    if (zone != 'z' && !(is_one_of(zone, "+-") && take_hour_and_minute(&text, &offset)))
        return false;
    /* A leap second ends a day in UTC. */
    int next_utc_minute = minutes + (zone == '-' ? offset : -offset) + 1;
    return text.size == 0 && (second < 60 || next_utc_minute % MINUTES_PER_DAY == 0);
}

bool is_date_time(struct slice text)
{
    return take_date(&text) && (take_text(&text, "T") || take_text(&text, "t")) && is_time(text);
}

/* Takes one or more amounts, whose units must be neighbours in `units`. */
static bool take_amounts(struct slice *rest, const char *units)
{
    const char *last = NULL;
    while (take_while(rest, is_ascii_digit).size) {
        char letter = peek_at(take_bytes(rest, 1), 0);
        const char *unit = letter ? strchr(units, letter) : NULL;
        if (!unit || (last && unit != last + 1))
            return false;
        last = unit;
    }
    return last != NULL;
}

bool is_iso_duration(struct slice text)
{
    if (!take_text(&text, "P"))
        return false;
    struct slice weeks = text;
    if (take_amounts(&weeks, "W"))
        return weeks.size == 0;
    if (peek_at(text, 0) != 'T' && !take_amounts(&text, "YMD"))
        return false;
    return (!take_text(&text, "T") || take_amounts(&text, "HMS")) && text.size == 0;
}
