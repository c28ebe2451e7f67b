#include "auth/jwks_source.h"

#include <stdatomic.h>

#include "base/invariant.h"
#include "base/memory.h"
#include "work/file.h"
#include "work/libcurl.h"

#define JWKS_BYTES_MAX MIB
#define FETCH_TIMEOUT_MS 10000L
#define REFRESH_MS ((uint64_t)5 * 60 * 1000)
#define PAUSE_MS 5000 /* Also between tries, while it fails. */

struct jwks_source {
    const char *location;
    const char *ca_file;
    struct host *host;
    struct executor *executor;
    struct jwt_keys *keys;
    struct buffer text; /* That those were read from. */
    uint64_t fetched_ms;
    uint64_t due_ms;
    uint64_t may_seek_ms;
    uint64_t fetches;
    bool is_fetching;
    bool is_failing;
    atomic_bool is_stopping;

    /* The job's. */
    struct job job;
    struct buffer fetched;
    struct jwt_keys *fetched_keys;
    struct error error;
};

static bool is_url(const struct jwks_source *source)
{
    return slice_starts_with(slice_of(source->location), SLICE("https://"));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t on_bytes(char *bytes, UNUSED size_t one, size_t size, void *context)
{
    struct buffer *fetched = context;
    if (fetched->size + size > JWKS_BYTES_MAX)
        return 0;
    buffer_put(fetched, (struct slice){bytes, size});
    return size;
}

static bool download(struct jwks_source *source)
{
    char cause[CURL_ERROR_SIZE] = "";
    CURL *curl = libcurl_new();
    curl_easy_setopt(curl, CURLOPT_URL, source->location);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, FETCH_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &source->fetched);
    libcurl_abort_on(curl, &source->is_stopping);
    libcurl_trust(curl, source->ca_file);
    long status = 0;
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    if (code == CURLE_WRITE_ERROR)
        return error_set(&source->error, "it is larger than %zu bytes", JWKS_BYTES_MAX);
    if (code != CURLE_OK)
        return error_set(&source->error, "%s", *cause ? cause : curl_easy_strerror(code));
    return status == 200 || error_set(&source->error, "the answer was %ld, not 200", status);
}

static void fetch(struct job *job)
{
    struct jwks_source *source = CONTAINER_OF(job, struct jwks_source, job);
    source->fetched.size = 0;
    bool ok = is_url(source) ? download(source)
                             : file_read_path(source->location, JWKS_BYTES_MAX, &source->fetched,
                                              &source->error);
    source->fetched_keys =
        ok ? jwt_keys_parse(buffer_slice(&source->fetched), &source->error) : NULL;
}

static void on_fetched(struct job *job)
{
    struct jwks_source *source = CONTAINER_OF(job, struct jwks_source, job);
    struct logger *logger = source->host->logger;
    struct jwt_keys *spare = source->fetched_keys;
    if (!spare && !source->is_failing && !atomic_load(&source->is_stopping))
        LOG(logger, WARN, "cannot refresh the JWT keys", LOG_TEXT("error", source->error.text));
    source->is_fetching = false;
    source->fetches++;
    source->is_failing = !spare;
    source->due_ms = MIN(source->due_ms, source->fetched_ms + (spare ? REFRESH_MS : PAUSE_MS));
    if (spare && !slice_equal(buffer_slice(&source->text), buffer_slice(&source->fetched))) {
        spare = source->keys;
        source->keys = source->fetched_keys;
        source->text.size = 0;
        buffer_put(&source->text, buffer_slice(&source->fetched));
        LOG(logger, INFO, "JWT keys loaded");
    }
    jwt_keys_release(spare);
}

static bool read_at_once(struct jwks_source *source, struct error *error)
{
    fetch(&source->job);
    return source->fetched_keys ||
           error_set(error, "jwt.jwks: %s: %s", source->location, source->error.text);
}

bool jwks_source_check(const char *location, struct error *error)
{
    struct jwks_source source = {.location = location};
    bool ok = is_url(&source) || read_at_once(&source, error);
    jwt_keys_release(source.fetched_keys);
    buffer_free(&source.fetched);
    return ok;
}

struct jwks_source *jwks_source_open(const char *location, const char *ca_file, struct host *host,
                                     struct executor *executor, struct error *error)
{
    struct jwks_source *source = NEW(struct jwks_source);
    *source = (struct jwks_source){location, ca_file, host, executor,
                                   .job = {.run = fetch, .done = on_fetched}};
    if (is_url(source)) {
        libcurl_start();
        return source;
    }
    source->fetched_ms = host_steady_ms(host);
    source->due_ms = NEVER;
    if (read_at_once(source, error)) {
        on_fetched(&source->job);
        return source;
    }
    jwks_source_free(source);
    return NULL;
}

struct jwt_keys *jwks_source_keys(const struct jwks_source *source)
{
    return source->keys;
}

static void start_fetch(struct jwks_source *source, uint64_t now_ms)
{
    source->is_fetching = true;
    source->fetched_ms = now_ms;
    source->due_ms = NEVER;
    source->executor->submit(source->executor, &source->job);
}

uint64_t jwks_source_poll(struct jwks_source *source)
{
    if (source->is_fetching || atomic_load(&source->is_stopping))
        return NEVER;
    uint64_t now_ms = host_steady_ms(source->host);
    if (now_ms < source->due_ms)
        return source->due_ms;
    start_fetch(source, now_ms);
    return NEVER;
}

void jwks_source_refresh(struct jwks_source *source)
{
    source->due_ms = 0;
    source->is_failing = false;
}

bool jwks_source_seek_key(struct jwks_source *source)
{
    uint64_t now_ms = host_steady_ms(source->host);
    if (source->is_fetching || now_ms < source->may_seek_ms) {
        source->due_ms = MIN(source->due_ms, source->fetched_ms + PAUSE_MS);
    } else if (!atomic_load(&source->is_stopping)) {
        source->may_seek_ms = now_ms + PAUSE_MS;
        start_fetch(source, now_ms);
    }
    return source->is_fetching;
}

uint64_t jwks_source_fetches(const struct jwks_source *source)
{
    return source->fetches;
}

bool jwks_source_stop(struct jwks_source *source)
{
    atomic_store(&source->is_stopping, true);
    return !source->is_fetching;
}

void jwks_source_free(struct jwks_source *source)
{
    jwt_keys_release(source->keys);
    buffer_free(&source->text);
    buffer_free(&source->fetched);
    free(source);
}
