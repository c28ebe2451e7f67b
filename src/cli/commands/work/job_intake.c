#include "cli/commands/work/job_intake.h"

#include "base/duration.h"
#include "cli/client/answer.h"
#include "cli/terminal/monotonic.h"

#define WAIT_MS 1000 /* Short, since a worker that stops lets its consume end. */
#define LAST_ANSWER_MS 5000
#define WAIT_BEFORE_COUNTING_MS 200

void job_intake_advance(struct job_intake *intake, const struct job_terms *terms, size_t room,
                        bool is_worker_idle)
{
    if (intake->is_closed && monotonic_ns() >= intake->give_up_ns)
        job_intake_hang_up(intake, terms);
    if (intake->is_closed || intake->state != INTAKE_IDLE || room == 0 ||
        monotonic_ns() < intake->next_call_ns)
        return;
    struct client_call *call = &intake->call;
    if (intake->ends_when_empty && intake->found_nothing && is_worker_idle) {
        intake->state = INTAKE_COUNTING;
        call_prepare(call, "GET", terms->topic, "/lag");
    } else {
        intake->state = INTAKE_CONSUMING;
        call_prepare(call, "GET", terms->topic, "/consume");
        call_add_number(call, "max", (int64_t)room);
        call_add_duration(call, "visibility", terms->lease_ms);
        call_add_duration(call, "wait",
                          intake->ends_when_empty ? WAIT_BEFORE_COUNTING_MS : WAIT_MS);
    }
    call_add_group(call, terms->group);
    client_start(terms->client, call);
}

static void pause_after(struct job_intake *intake, const struct job_terms *terms,
                        const struct error *failure)
{
    int64_t pause_ms = client_back_off(terms->client, &intake->call, failure, &intake->pause_ms);
    intake->next_call_ns = monotonic_ns() + pause_ms * NS_PER_MS;
}

/* A partition whose owner did not answer may hold anything. */
static bool shows_nothing_left(struct slice lag)
{
    return slice_is(answer_member(lag, SLICE("unacked")), "0") && !answer_is_true(lag, "partial");
}

bool job_intake_take_answer(struct job_intake *intake, const struct job_terms *terms,
                            struct slice *messages, struct error *error)
{
    struct slice answer = buffer_slice(&intake->call.answer);
    bool was_counting = intake->state == INTAKE_COUNTING;
    struct error failure;
    intake->state = INTAKE_IDLE;
    intake->found_nothing = intake->call.status == CALL_NO_CONTENT;
    *messages = SLICE("");
    if (call_succeeded(&intake->call, &failure)) {
        intake->pause_ms = 0;
        if (was_counting)
            intake->is_closed = shows_nothing_left(answer);
        else if (!intake->found_nothing)
            *messages = answer_member(answer, SLICE("messages"));
    } else if (call_may_retry(&intake->call)) {
        if (!intake->is_closed)
            pause_after(intake, terms, &failure);
    } else {
        intake->is_closed = true;
        *error = failure;
        return false;
    }
    return true;
}

void job_intake_close(struct job_intake *intake, const struct job_terms *terms)
{
    if (intake->state != INTAKE_CONSUMING)
        job_intake_hang_up(intake, terms);
    else if (!intake->is_closed)
        intake->give_up_ns = monotonic_ns() + LAST_ANSWER_MS * NS_PER_MS;
    intake->is_closed = true;
}

bool job_intake_has_ended(const struct job_intake *intake)
{
    return intake->is_closed && intake->state == INTAKE_IDLE;
}

void job_intake_hang_up(struct job_intake *intake, const struct job_terms *terms)
{
    if (intake->state != INTAKE_IDLE)
        client_cancel(terms->client, &intake->call);
    intake->state = INTAKE_IDLE;
    intake->is_closed = true;
}
