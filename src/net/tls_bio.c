#include "net/tls_bio.h"

#include "base/invariant.h"
#include "base/macros.h"

static long control(UNUSED BIO *bio, int command, UNUSED long number, UNUSED void *pointer)
{
    return command == BIO_CTRL_FLUSH;
}

BIO_METHOD *tls_bio_method_new(const char *name, int (*give)(BIO *, char *, size_t, size_t *),
                               int (*take)(BIO *, const char *, size_t, size_t *))
{
    BIO_METHOD *method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, name);
    INVARIANT(method && BIO_meth_set_read_ex(method, give) && BIO_meth_set_write_ex(method, take) &&
              BIO_meth_set_ctrl(method, control));
    return method;
}
