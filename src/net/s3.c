#include "net/s3.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <uv.h>

#include "base/array.h"
#include "base/invariant.h"
#include "base/memory.h"
#include "net/s3_xml.h"
#include "work/libcurl.h"

#define CONNECT_TIMEOUT_MS 3000L
/* A transfer ends once it has been below this many bytes a second for this long. */
#define SLOW_BYTES 4096L
#define SLOW_SECONDS 8L
#define ATTEMPTS 3
#define FIRST_PAUSE_MS 50U
#define TEXT_BYTES_MAX (2 * MIB)
#define LOCATION_BYTES_MAX 200

struct s3 {
    struct objects objects;
    struct s3_options options;
    struct buffer bucket_url; /* Without a slash at its end. */
    struct buffer prefix;     /* With one, unless it is empty. */
    struct buffer signature;
    atomic_bool is_aborted;
    uv_mutex_t mutex;
    ARRAY(CURL *) idle; /* Each keeps its connection. */
};

struct s3_request {
    struct s3 *s3;
    const char *method;
    struct buffer url;
    struct slice body;
    size_t body_sent;
    char range[48]; /* Or empty. */
    struct buffer *answer;
    size_t answer_start;
    size_t answer_max;
    long status;
};

static struct s3 *s3_of(struct objects *objects)
{
    return CONTAINER_OF(objects, struct s3, objects);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t on_bytes(char *bytes, UNUSED size_t one, size_t size, void *context)
{
    struct s3_request *request = context;
    if (request->answer->size - request->answer_start + size > request->answer_max)
        return 0;
    buffer_put(request->answer, (struct slice){bytes, size});
    return size;
}

static size_t on_room(char *room, UNUSED size_t one, size_t size, void *context)
{
    struct s3_request *request = context;
    struct slice piece = slice_prefix(slice_after(request->body, request->body_sent), size);
    if (piece.size)
        memcpy(room, piece.data, piece.size);
    request->body_sent += piece.size;
    return piece.size;
}

static CURL *borrow(struct s3 *s3)
{
    uv_mutex_lock(&s3->mutex);
    CURL *curl = s3->idle.count ? s3->idle.items[--s3->idle.count] : NULL;
    uv_mutex_unlock(&s3->mutex);
    return curl ? curl : libcurl_new();
}

static void give_back(struct s3 *s3, CURL *curl)
{
    libcurl_reset(curl);
    uv_mutex_lock(&s3->mutex);
    *ARRAY_PUSH(&s3->idle) = curl;
    uv_mutex_unlock(&s3->mutex);
}

/* An upload is read back and compared, which proves more than a hash of it would. */
static struct curl_slist *make_headers(const struct s3 *s3)
{
    struct curl_slist *headers = curl_slist_append(NULL, "x-amz-content-sha256: UNSIGNED-PAYLOAD");
    if (!*s3->options.session_token)
        return headers;
    struct buffer line = {0};
    buffer_printf(&line, "x-amz-security-token: %s", s3->options.session_token);
    headers = curl_slist_append(headers, buffer_text(&line));
    buffer_free(&line);
    return headers;
}

static void set_up(CURL *curl, struct s3 *s3)
{
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, s3->signature.data);
    curl_easy_setopt(curl, CURLOPT_USERNAME, s3->options.access_key_id);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, s3->options.secret_access_key);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, SLOW_BYTES);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, SLOW_SECONDS);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512L * 1024);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, 512L * 1024);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_room);
    libcurl_abort_on(curl, &s3->is_aborted);
    libcurl_trust(curl, s3->options.ca_file);
}

static CURLcode attempt(struct s3_request *request)
{
    struct s3 *s3 = request->s3;
    if (atomic_load(&s3->is_aborted))
        return CURLE_ABORTED_BY_CALLBACK;
    CURL *curl = borrow(s3);
    struct curl_slist *headers = make_headers(s3);
    set_up(curl, s3);
    curl_easy_setopt(curl, CURLOPT_URL, buffer_text(&request->url));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, request);
    curl_easy_setopt(curl, CURLOPT_READDATA, request);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, (long)(request->body.size > 0));
    if (request->body.size)
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)request->body.size);
    if (*request->range)
        curl_easy_setopt(curl, CURLOPT_RANGE, request->range);
    request->body_sent = 0;
    request->answer->size = request->answer_start;
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &request->status);
    give_back(s3, curl);
    curl_slist_free_all(headers);
    return code;
}

/* The store asks for these to be repeated. One that is slow or down is left to the caller. */
static bool is_passing(CURLcode code, long status, struct slice words)
{
    if (code != CURLE_OK)
        return code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING ||
               code == CURLE_PARTIAL_FILE || code == CURLE_SEND_FAIL_REWIND;
    return status >= 500 || status == 429 || slice_is(words, "RequestTimeout");
}

/* Frees the URL. `also` is a second status that counts as success. */
static bool perform(struct s3_request *request, long wanted, long also, struct error *error)
{
    struct slice words = {0};
    CURLcode code = CURLE_OK;
    bool ok = false;
    request->answer_start = request->answer->size;
    for (unsigned i = 0;
         i == 0 || (!ok && i < ATTEMPTS && is_passing(code, request->status, words)); i++) {
        if (i)
            uv_sleep(FIRST_PAUSE_MS << 2 * (i - 1));
        code = attempt(request);
        ok = code == CURLE_OK && (request->status == wanted || request->status == also);
        words = ok ? (struct slice){0}
                   : s3_xml_error_code(
                         slice_after(buffer_slice(request->answer), request->answer_start));
    }
    buffer_free(&request->url);
    if (code == CURLE_WRITE_ERROR)
        return error_set(error, "the object store answered a %s with more than was asked for",
                         request->method);
    if (code != CURLE_OK)
        return error_set(error, "a %s to the object store failed: %s", request->method,
                         curl_easy_strerror(code));
    return ok || error_set(error, "the object store answered a %s with %ld%s%.*s", request->method,
                           request->status, words.size ? " " : "", SLICE_PRINT(words));
}

static struct s3_request about(struct objects *objects, const char *method, const char *name,
                               struct buffer *answer)
{
    struct s3 *s3 = s3_of(objects);
    struct s3_request request = {s3, method, .answer = answer, .answer_max = TEXT_BYTES_MAX};
    buffer_printf(&request.url, "%s/%s%s", s3->bucket_url.data, s3->prefix.data, name);
    return request;
}

static bool put(struct objects *objects, const char *name, struct slice bytes, struct error *error)
{
    struct buffer answer = {0};
    struct s3_request request = about(objects, "PUT", name, &answer);
    request.body = bytes;
    bool ok = perform(&request, 200, 200, error);
    buffer_free(&answer);
    return ok;
}

static bool get(struct objects *objects, const char *name, uint64_t position, size_t size,
                struct buffer *out, struct error *error)
{
    struct s3_request request = about(objects, "GET", name, out);
    size_t start = out->size;
    request.answer_max = MAX(size, 64 * KIB); /* Room for an error. */
    buffer_reserve(out, size);
    (void)snprintf(request.range, sizeof request.range, "%" PRIu64 "-%" PRIu64, position,
                   position + size - 1);
    /* A range that covers the object may be answered with all of it. */
    return perform(&request, 206, position ? 206 : 200, error) &&
           (out->size - start <= size || error_set(error, "the object store ignored a range"));
}

static bool remove_object(struct objects *objects, const char *name, struct error *error)
{
    struct buffer answer = {0};
    struct s3_request request = about(objects, "DELETE", name, &answer);
    bool ok = perform(&request, 204, 200, error) ||
              slice_is(s3_xml_error_code(buffer_slice(&answer)), "NoSuchKey");
    buffer_free(&answer);
    return ok;
}

/* libcurl signs the query as it stands, so it is written sorted and escaped. */
static bool list(struct objects *objects, struct object_listing *listing, struct error *error)
{
    struct s3 *s3 = s3_of(objects);
    struct buffer answer = {0};
    struct buffer prefix = {0};
    struct s3_request request = {s3, "GET", .answer = &answer, .answer_max = TEXT_BYTES_MAX};
    buffer_printf(&prefix, "%s%s", s3->prefix.data, listing->prefix.text);
    buffer_printf(&request.url, "%s/?%s", s3->bucket_url.data,
                  listing->token.size ? "continuation-token=" : "");
    libcurl_escape(&request.url, buffer_slice(&listing->token));
    buffer_printf(&request.url, "%s%slist-type=2&prefix=", listing->token.size ? "&" : "",
                  listing->wants_folders ? "delimiter=%2F&" : "");
    libcurl_escape(&request.url, buffer_slice(&prefix));
    bool ok = perform(&request, 200, 200, error) &&
              (s3_xml_listing(buffer_slice(&answer), buffer_slice(&prefix), listing) ||
               error_set(error, "the object store answered with a listing that cannot be read"));
    if (!ok)
        listing->token.size = 0;
    buffer_free(&answer);
    buffer_free(&prefix);
    return ok;
}

static bool is_plain(struct slice text, const char *marks)
{
    return text.size <= LOCATION_BYTES_MAX && slice_has_only(text, marks);
}

/* Takes "http(s)://host" off the front. */
static bool take_origin(struct slice *url, struct buffer *out)
{
    size_t scheme = slice_starts_with(*url, SLICE("https://"))  ? strlen("https://")
                    : slice_starts_with(*url, SLICE("http://")) ? strlen("http://")
                                                                : 0;
    buffer_put(out, slice_prefix(*url, scheme));
    *url = slice_after(*url, scheme);
    struct slice host = slice_cut(url, '/');
    buffer_put(out, host);
    return scheme && host.size && is_plain(host, ".-_:[]");
}

static bool locate(struct s3 *s3, const char *region, struct error *error)
{
    struct slice rest = slice_of(s3->options.url);
    struct slice endpoint = slice_of(s3->options.endpoint);
    bool is_bare = slice_starts_with(rest, SLICE("s3://"));
    if (is_bare)
        rest = slice_after(rest, strlen("s3://"));
    if (is_bare && endpoint.size == 0)
        buffer_printf(&s3->bucket_url, "https://s3.%s.amazonaws.com", region);
    else if (is_bare && (!take_origin(&endpoint, &s3->bucket_url) || endpoint.size))
        return error_set(error, "AWS_ENDPOINT_URL must be http(s)://host[:port]");
    bool ok = is_bare || take_origin(&rest, &s3->bucket_url);
    struct slice bucket = slice_cut(&rest, '/');
    buffer_printf(&s3->bucket_url, "/%.*s", SLICE_PRINT(bucket));
    ok = ok && bucket.size && is_plain(bucket, ".-_") && is_plain(rest, ".-_/");
    while (ok && rest.size) {
        struct slice step = slice_cut(&rest, '/');
        ok = step.size && step.data[0] != '.';
        buffer_printf(&s3->prefix, "%.*s/", SLICE_PRINT(step));
    }
    (void)buffer_text(&s3->bucket_url);
    (void)buffer_text(&s3->prefix);
    return ok || error_set(error, "LEAT_OFFLOAD_URL must be http(s)://host[:port]/bucket[/prefix] "
                                  "or s3://bucket[/prefix], "
                                  "with only letters, digits, '.', '-' and '_' in its names");
}

struct objects *s3_open(const struct s3_options *options, struct error *error)
{
    const char *region = *options->region ? options->region : "us-east-1";
    struct s3 *s3 = NEW(struct s3);
    s3->objects = (struct objects){put, get, list, remove_object};
    s3->options = *options;
    INVARIANT(uv_mutex_init(&s3->mutex) == 0);
    libcurl_start();
    buffer_printf(&s3->signature, "aws:amz:%s:s3", region);
    (void)buffer_text(&s3->signature);
    if ((is_plain(slice_of(region), "-_") ||
         error_set(error, "AWS_REGION is not a region's name")) &&
        locate(s3, region, error) &&
        ((*options->access_key_id && *options->secret_access_key) ||
         error_set(error, "LEAT_OFFLOAD_URL needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")) &&
        (!strpbrk(options->session_token, "\r\n") ||
         error_set(error, "AWS_SESSION_TOKEN has a line break")))
        return &s3->objects;
    s3_close(&s3->objects);
    return NULL;
}

void s3_abort(struct objects *objects)
{
    atomic_store(&s3_of(objects)->is_aborted, true);
}

void s3_close(struct objects *objects)
{
    if (!objects)
        return;
    struct s3 *s3 = s3_of(objects);
    ARRAY_EACH (curl, &s3->idle)
        curl_easy_cleanup(*curl);
    ARRAY_FREE(&s3->idle);
    uv_mutex_destroy(&s3->mutex);
    buffer_free(&s3->bucket_url);
    buffer_free(&s3->prefix);
    buffer_free(&s3->signature);
    free(s3);
}
