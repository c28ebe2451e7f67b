/* pattern_width.c: tries every set of partial matches that some text can bring about. */
#include "base/macros.h"
#include "base/memory.h"
#include "schema/memo.h"
#include "schema/pattern_model.h"
#include "schema/steps.h"

struct places {
    ARRAY(uint32_t) at; /* Indexes of instructions. */
};

struct search {
    const struct instruction *program;
    int64_t *steps;
    uint32_t round;
    uint32_t *visited;     /* For each instruction, the last round that reached it, */
    uint32_t *counted;     /* and that counted it or its twin. */
    struct places pending; /* Sets still to try: each is its members, and then their count. */
    struct places frontier;
    struct places readers;
    struct memo tried;
};

/* Follows the frontier to the instructions that read. Returns how many count on the way. */
static unsigned spread(struct search *search, bool is_at_start)
{
    unsigned width = 0;
    search->round++;
    search->readers.at.count = 0;
    *ARRAY_PUSH(&search->frontier.at) = 0;
    while (search->frontier.at.count) {
        uint32_t at = search->frontier.at.items[--search->frontier.at.count];
        const struct instruction *instruction = &search->program[at];
        enum move move = instruction->move;
        steps_spend(search->steps, 8);
        if (search->visited[at] == search->round)
            continue;
        search->visited[at] = search->round;
        if (move != MOVE_JUMP) {
            width += search->counted[at + instruction->to_twin] != search->round;
            search->counted[at + instruction->to_twin] = search->round;
        }
        if (move == MOVE_READ)
            *ARRAY_PUSH(&search->readers.at) = at;
        if (move == MOVE_FORK || move == MOVE_JUMP)
            *ARRAY_PUSH(&search->frontier.at) = at + instruction->to_target;
        if (move == MOVE_FORK || (move == MOVE_AT_START && is_at_start))
            *ARRAY_PUSH(&search->frontier.at) = at + 1;
    }
    return width;
}

static void add_survivors(struct search *search, symbol_set symbol)
{
    size_t start = search->pending.at.count;
    uint64_t key = 0;
    ARRAY_EACH (at, &search->readers.at) {
        if (search->program[*at].symbols & symbol) {
            *ARRAY_PUSH(&search->pending.at) = *at + 1;
            key += memo_mix(*at);
        }
    }
    uint32_t count = (uint32_t)(search->pending.at.count - start);
    *ARRAY_PUSH(&search->pending.at) = count;
    if ((*memo_at(&search->tried, key))++)
        search->pending.at.count = start;
    else
        steps_spend(search->steps, 1000 + 20 * count);
}

/* Tries one of each kind of symbol. A symbol is skipped if another keeps the same matches alive,
 * and more: whatever could follow it, worse can follow the other. */
static void read_symbols(struct search *search)
{
    symbol_set untried = 0;
    ARRAY_EACH (at, &search->readers.at)
        untried |= search->program[*at].symbols;
    while (untried && steps_spend(search->steps, 20 + 4 * search->readers.at.count)) {
        symbol_set symbol = untried & -untried;
        symbol_set as_good = ~(symbol_set)0;
        symbol_set elsewhere = 0;
        ARRAY_EACH (at, &search->readers.at) {
            symbol_set symbols = search->program[*at].symbols;
            if (symbols & symbol)
                as_good &= symbols;
            else
                elsewhere |= symbols;
        }
        untried &= ~(as_good & ~elsewhere);
        if (!(as_good & elsewhere))
            add_survivors(search, symbol);
    }
}

static unsigned widest(struct search *search)
{
    unsigned width = spread(search, true);
    while (width <= PATTERN_WIDTH_MAX) {
        read_symbols(search);
        if (*search->steps < 0)
            return PATTERN_WIDTH_MAX + 1;
        if (search->pending.at.count == 0)
            break;
        const uint32_t *pending = search->pending.at.items;
        for (uint32_t count = pending[--search->pending.at.count]; count; count--)
            *ARRAY_PUSH(&search->frontier.at) = pending[--search->pending.at.count];
        unsigned next = spread(search, false);
        width = MAX(width, next);
    }
    return width;
}

unsigned pattern_width(struct slice source, int64_t *steps)
{
    struct pattern_model model = {0};
    unsigned width = PATTERN_WIDTH_MAX + 1;
    if (pattern_model_build(&model, source, steps)) {
        uint32_t *rounds = memory_zeroed(2 * model.program.count, sizeof *rounds);
        struct search search = {.program = model.program.items,
                                .steps = steps,
                                .visited = rounds,
                                .counted = rounds + model.program.count};
        width = widest(&search);
        free(rounds);
        ARRAY_FREE(&search.pending.at);
        ARRAY_FREE(&search.frontier.at);
        ARRAY_FREE(&search.readers.at);
        memo_free(&search.tried);
    }
    ARRAY_FREE(&model.program);
    return width;
}
