#include "work/libcurl.h"

#include "base/invariant.h"
#include "base/macros.h"

void libcurl_start(void)
{
    INVARIANT(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
}

static void set_defaults(CURL *curl)
{
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    /* Or a timeout or a stop waits for a name server that is silent. */
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
}

CURL *libcurl_new(void)
{
    CURL *curl = curl_easy_init();
    INVARIANT(curl);
    set_defaults(curl);
    return curl;
}

void libcurl_reset(CURL *curl)
{
    curl_easy_reset(curl);
    set_defaults(curl);
}

void libcurl_trust(CURL *curl, const char *ca_file)
{
    if (!ca_file || !*ca_file)
        return;
    curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
}

static int on_progress(void *is_aborted, UNUSED curl_off_t to_get, UNUSED curl_off_t got,
                       UNUSED curl_off_t to_send, UNUSED curl_off_t sent)
{
    return atomic_load((atomic_bool *)is_aborted);
}

void libcurl_abort_on(CURL *curl, atomic_bool *is_aborted)
{
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, is_aborted);
}

void libcurl_escape(struct buffer *out, struct slice text)
{
    /* To libcurl, a size of 0 asks for strlen. */
    char *escaped = curl_easy_escape(NULL, text.size ? text.data : "", (int)text.size);
    INVARIANT(escaped);
    buffer_put_text(out, escaped);
    curl_free(escaped);
}
