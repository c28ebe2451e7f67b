#include "schema/formats.h"

#include "schema/lexing.h"

#define STEPS_PER_BYTE 6
/* For a name that goes through libidn2. A longer one than this is refused on the way. */
#define IDN_STEPS_PER_BYTE 1000
#define IDN_BYTES_MAX KIB

static bool is_uuid(struct slice text)
{
    const struct slice shape = SLICE("00000000-0000-0000-0000-000000000000");
    bool fits = text.size == shape.size;
    for (size_t i = 0; fits && i < shape.size; i++)
        fits = shape.data[i] == '-' ? text.data[i] == '-' : is_hex_digit(text.data[i]);
    return fits;
}

bool is_json_pointer(struct slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '~' && !is_one_of(peek_at(text, i + 1), "01"))
            return false;
    return text.size == 0 || text.data[0] == '/';
}

static bool is_relative_json_pointer(struct slice text)
{
    struct slice levels = take_while(&text, is_ascii_digit);
    if (levels.size == 0 || (levels.size > 1 && levels.data[0] == '0'))
        return false;
    return slice_is(text, "#") || is_json_pointer(text);
}

static const struct string_format formats[] = {
    {"date", is_date, false},
    {"date-time", is_date_time, false},
    {"duration", is_iso_duration, false},
    {"email", is_email, true},
    {"hostname", is_hostname, true},
    {"idn-email", is_idn_email, true},
    {"idn-hostname", is_idn_hostname, true},
    {"ipv4", is_ipv4, false},
    {"ipv6", is_ipv6, false},
    {"iri", is_iri, false},
    {"iri-reference", is_iri_reference, false},
    {"json-pointer", is_json_pointer, false},
    {"regex", is_ecma_regex, false},
    {"relative-json-pointer", is_relative_json_pointer, false},
    {"time", is_time, false},
    {"uri", is_uri, false},
    {"uri-reference", is_uri_reference, false},
    {"uri-template", is_uri_template, false},
    {"uuid", is_uuid, false},
};

const struct string_format *string_format_named(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (slice_is(name, formats[i].name))
            return &formats[i];
    return NULL;
}

static bool may_be_international(struct slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!is_ascii(text.data[i]) || (text.data[i] == '-' && peek_at(text, i + 1) == '-'))
            return true;
    return false;
}

uint64_t string_format_steps(const struct string_format *format, struct slice text)
{
    bool is_slow = format->has_host_name && may_be_international(text);
    return STEPS_PER_BYTE * text.size +
           (is_slow ? IDN_STEPS_PER_BYTE * MIN(text.size, IDN_BYTES_MAX) : 0);
}
