/* formats.h: the standard values of `format`. Each test takes valid UTF-8, in linear time. */
#ifndef LEAT_SCHEMA_FORMATS_H
#define LEAT_SCHEMA_FORMATS_H
#include "base/slice.h"

struct string_format {
    const char *name;
    bool (*accepts)(struct slice text);
    bool has_host_name;
};

/* NULL for one that is not standard. */
const struct string_format *string_format_named(struct slice name);
uint64_t string_format_steps(const struct string_format *format, struct slice text);

bool is_date(struct slice text);
bool is_time(struct slice text);
bool is_date_time(struct slice text);
bool is_iso_duration(struct slice text);

bool is_ipv4(struct slice text);
bool is_ipv6(struct slice text);
bool is_hostname(struct slice text);
bool is_idn_hostname(struct slice text);
bool is_email(struct slice text);
bool is_idn_email(struct slice text);

bool is_uri(struct slice text);
bool is_uri_reference(struct slice text);
bool is_iri(struct slice text);
bool is_iri_reference(struct slice text);
bool is_uri_template(struct slice text);

bool is_json_pointer(struct slice text);
bool is_ecma_regex(struct slice text);
#endif
