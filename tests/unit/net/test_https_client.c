/* libcurl, with a name server that does not answer. */
#include <netdb.h>

#include "base/memory.h"
#include "net/https_client.h"
#include "support/unit.h"

#define SILENCE_MS 20000
#define STEP_MS 10

static atomic_bool may_answer;
static atomic_bool has_answered;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): it replaces libc's */
int getaddrinfo(UNUSED const char *name, UNUSED const char *service,
                UNUSED const struct addrinfo *hints, UNUSED struct addrinfo **found)
{
    for (unsigned ms = 0; ms < SILENCE_MS && !atomic_load(&may_answer); ms += STEP_MS)
        uv_sleep(STEP_MS);
    atomic_store(&has_answered, true);
    return EAI_AGAIN;
}

static bool refuse(UNUSED const void *context, UNUSED const struct sockaddr *address)
{
    return false;
}

static void note_outcome(struct https_call *call)
{
    *(enum https_outcome *)call->context = call->outcome;
}

/* One thread serves all calls, so none may wait there. */
TEST(a_call_times_out_without_waiting_for_its_lookup)
{
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    struct https_client *client = https_client_open(&loop, refuse, NULL);
    enum https_outcome outcome = HTTPS_ANSWERED;
    struct https_call *call = NEW(struct https_call);
    *call = (struct https_call){note_outcome, &outcome, .timeout_ms = 200};
    buffer_put_text(&call->url, "https://silent.invalid/");
    struct https *https = https_client_carrier(client);
    https->send(https, call);
    while (!https_client_is_idle(client))
        uv_run(&loop, UV_RUN_ONCE);
    bool has_waited = atomic_load(&has_answered);

    atomic_store(&may_answer, true);
    https_client_close(client);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    assert_int_equal(outcome, HTTPS_UNREACHABLE);
    assert_false(has_waited);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_times_out_without_waiting_for_its_lookup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
