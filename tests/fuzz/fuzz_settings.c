/* fuzz_settings.c: a settings file is accepted, or refused with the place of its fault. */
#include "base/invariant.h"
#include "fuzz/fuzz.h"
#include "server/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct settings settings;
    struct error error;
    settings_init(&settings);
    settings.security.enabled = false;
    if (!settings_read_file(&settings, "f", (struct slice){(const char *)data, size}, &error))
        INVARIANT(slice_starts_with(slice_of(error.text), SLICE("f: line ")));
    else if (settings_finish(&settings, &error))
        INVARIANT(settings.http.write_timeout_ms > settings.http.max_consume_wait_ms);
    settings_free(&settings);
    return 0;
}
