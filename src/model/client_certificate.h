/* client_certificate.h: what a verified certificate says about a client. */
#ifndef LEAT_MODEL_CLIENT_CERTIFICATE_H
#define LEAT_MODEL_CLIENT_CERTIFICATE_H
#include <stdint.h>

#include "base/slice.h"

struct client_certificate {
    struct slice common_name; /* Empty if it has none, or several. */
    uint64_t expires_at_ms;   /* Unix time. */
};
#endif
