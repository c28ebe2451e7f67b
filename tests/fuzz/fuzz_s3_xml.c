/* fuzz_s3_xml.c: whatever an object store answers, no name from it can change a request. */
#include "base/invariant.h"
#include "fuzz/fuzz.h"
#include "net/s3_xml.h"

#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static void check_listing(struct slice xml, bool wants_folders)
{
    struct object_listing listing = {.wants_folders = wants_folders};
    if (s3_xml_listing(xml, SLICE("p/"), &listing)) {
        for (struct slice rest = buffer_slice(&listing.names); rest.size;) {
            struct slice name = slice_cut(&rest, '\0');
            INVARIANT(name.size > 0 &&
                      strspn(name.data, wants_folders ? WORD "-." : WORD "-./") == name.size);
            INVARIANT(name.data[0] != '.' && !strstr(name.data, "/.") && !strstr(name.data, ".."));
        }
        /* The same page again must not go on for ever. */
        INVARIANT(!listing.token.size || !s3_xml_listing(xml, SLICE("p/"), &listing));
    }
    buffer_free(&listing.names);
    buffer_free(&listing.token);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice xml = {(const char *)data, size};
    check_listing(xml, false);
    check_listing(xml, true);
    struct slice code = s3_xml_error_code(xml);
    for (size_t i = 0; i < code.size; i++)
        INVARIANT(code.data[i] && strchr(WORD, code.data[i]));
    return 0;
}
