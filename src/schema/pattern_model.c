#include "schema/pattern_model.h"

#include "schema/lexing.h"
#include "schema/pattern.h"
#include "schema/steps.h"

#define GROUP_DEPTH_MAX 1000
#define INSTRUCTIONS_MAX (1U << 20)
#define UNLIMITED UINT64_MAX

#define SYMBOL(c) ((symbol_set)1 << (c))
#define WIDE_FIRST 14
#define WIDE_COUNT 18
#define WIDE_SYMBOLS (SYMBOL(WIDE_FIRST + WIDE_COUNT) - SYMBOL(WIDE_FIRST))

struct builder {
    struct pattern_model *model;
    struct slice rest;
    int64_t *steps;
    size_t atom; /* Where the part starts that a quantifier would repeat. */
    bool has_failed;
};

struct flags {
    bool folds_case;
    bool is_multiline;
};

static size_t here(const struct builder *builder)
{
    return builder->model->program.count;
}

static void emit(struct builder *builder, struct instruction instruction)
{
    *ARRAY_PUSH(&builder->model->program) = instruction;
    builder->has_failed |= !steps_spend(builder->steps, 20) || here(builder) > INSTRUCTIONS_MAX;
}

static void emit_move(struct builder *builder, enum move move, int64_t to_target)
{
    emit(builder, (struct instruction){.move = move, .to_target = (int32_t)to_target});
}

static void emit_literal(struct builder *builder, struct flags flags)
{
    uint32_t c = take_code_point(&builder->rest);
    symbol_set symbols = SYMBOL(c < 0x80 ? c : WIDE_FIRST + c % WIDE_COUNT);
    if (flags.folds_case && c >= 0x80)
        symbols = WIDE_SYMBOLS;
    else if (flags.folds_case && is_ascii_letter((char)c))
        symbols |= SYMBOL(c ^ ('a' ^ 'A'));
    builder->atom = here(builder);
    emit(builder, (struct instruction){.symbols = symbols, .is_literal = true});
}

static bool may_match_wide(struct slice class)
{
    for (size_t i = 0; i < class.size; i++)
        if (!is_ascii(class.data[i]) || class.data[i] == '^' ||
            (class.data[i] == '\\' && is_one_of(peek_at(class, i + 1), "pPxCDSW234567")))
            return true;
    return false;
}

/* Asks RE2 which characters a class or an escape stands for. */
static void emit_class(struct builder *builder, struct slice class, struct flags flags)
{
    struct buffer source = {0};
    struct error error;
    buffer_printf(&source, "%s", flags.folds_case ? "(?i)" : "");
    buffer_put(&source, class);
    struct pattern *probe = pattern_compile(buffer_slice(&source), &error);
    buffer_free(&source);
    symbol_set symbols = may_match_wide(class) ? WIDE_SYMBOLS : 0;
    for (unsigned c = 0; c < 0x80; c++)
        if (!probe || pattern_matches_whole(probe, (struct slice){&(char){(char)c}, 1}))
            symbols |= SYMBOL(c);
    size_t bytes = probe ? pattern_memory_bytes(probe) : 0;
    steps_spend(builder->steps, bytes > 64 * KIB ? 8 * bytes : 30000);
    pattern_free(probe);
    emit(builder, (struct instruction){.symbols = symbols});
}

static void skip_escape(struct slice *rest)
{
    char letter = peek_at(take_bytes(rest, 2), 1);
    if (is_one_of(letter, "pPx") && peek_at(*rest, 0) == '{')
        slice_cut(rest, '}');
    else if (is_one_of(letter, "pPx"))
        take_bytes(rest, letter == 'x' ? 2 : 1);
    for (int i = 0; i < 2 && is_ascii_digit(letter) && is_one_of(peek_at(*rest, 0), "01234567");
         i++)
        take_bytes(rest, 1);
}

static void skip_class(struct slice *rest)
{
    take_text(rest, "[");
    take_text(rest, "^");
    take_text(rest, "]");
    while (rest->size && !take_text(rest, "]")) {
        struct slice named = *rest;
        bool is_named = take_text(&named, "[:");
        take_text(&named, "^");
        if (is_named && take_while(&named, is_ascii_letter).size && take_text(&named, ":]"))
            *rest = named;
        else
            take_bytes(rest, rest->data[0] == '\\' ? 2 : 1);
    }
}

/* Whether it took an anchor or a word boundary. One that can hold midway is taken to hold. */
static bool take_assertion(struct builder *builder, struct flags flags)
{
    struct slice *rest = &builder->rest;
    if (take_text(rest, "\\A") || (!flags.is_multiline && take_text(rest, "^")))
        emit_move(builder, MOVE_AT_START, 0);
    else if (take_text(rest, "\\z") || (!flags.is_multiline && take_text(rest, "$")))
        emit_move(builder, MOVE_AT_END, 0);
    else if (take_text(rest, "^") || take_text(rest, "$") || take_text(rest, "\\b") ||
             take_text(rest, "\\B"))
        emit_move(builder, MOVE_FORK, 1);
    else
        return false;
    return true;
}

static void take_atom(struct builder *builder, struct flags flags)
{
    struct slice *rest = &builder->rest;
    struct slice start = *rest;
    if (take_text(rest, "\\Q")) {
        while (rest->size && !take_text(rest, "\\E"))
            emit_literal(builder, flags);
        return;
    }
    builder->atom = here(builder);
    if (take_assertion(builder, flags))
        return;
    if (take_text(rest, ".")) {
        emit(builder, (struct instruction){.symbols = ~(symbol_set)0});
        return;
    }
    if (rest->data[0] == '[')
        skip_class(rest);
    else if (rest->data[0] == '\\' && is_ascii_alphanumeric(peek_at(*rest, 1)))
        skip_escape(rest);
    if (rest->size < start.size) {
        emit_class(builder, slice_prefix(start, start.size - rest->size), flags);
    } else {
        take_bytes(rest, rest->size > 1 && rest->data[0] == '\\');
        emit_literal(builder, flags);
    }
}

/* RE2 reads a count with a leading zero, or with ten digits, as plain text. */
static bool take_count(struct slice *rest, uint64_t *count)
{
    bool is_padded = peek_at(*rest, 0) == '0' && is_ascii_digit(peek_at(*rest, 1));
    return !is_padded && take_decimal(rest, count) && *count < 1000000000;
}

static bool take_quantifier(struct slice *rest, uint64_t *min, uint64_t *max)
{
    struct slice after = *rest;
    char first = take_bytes(&after, 1).data[0];
    *min = first == '+';
    *max = first == '?' ? 1 : UNLIMITED;
    if (!is_one_of(first, "*+?")) {
        if (first != '{' || !take_count(&after, min))
            return false;
        if (!take_text(&after, ","))
            *max = *min;
        else if (peek_at(after, 0) != '}' && !take_count(&after, max))
            return false;
        if (!take_text(&after, "}"))
            return false;
    }
    take_text(&after, "?");
    *rest = after;
    return true;
}

static void repeat_atom(struct builder *builder, uint64_t min, uint64_t max)
{
    struct pattern_model atom = {0};
    for (size_t i = builder->atom; i < here(builder); i++)
        *ARRAY_PUSH(&atom.program) = builder->model->program.items[i];
    builder->model->program.count = builder->atom;

    int64_t size = (int64_t)atom.program.count;
    uint64_t copies = max == UNLIMITED ? MAX(min, 1) : max;
    for (uint64_t i = 0; i < copies && !builder->has_failed; i++) {
        if (i >= min)
            emit_move(builder, MOVE_FORK, (int64_t)(copies - i) * (size + 1) + (max == UNLIMITED));
        ARRAY_EACH (instruction, &atom.program)
            emit(builder, *instruction);
    }
    if (max == UNLIMITED)
        emit_move(builder, min ? MOVE_FORK : MOVE_JUMP, min ? -size : -size - 1);
    ARRAY_FREE(&atom.program);
}

/* Reads what follows "(". False if that only sets flags, for the rest of the enclosing group. */
static bool take_group_start(struct slice *rest, struct flags *flags)
{
    if (take_text(rest, "?P<") || take_text(rest, "?<"))
        slice_cut(rest, '>');
    else if (take_text(rest, "?"))
        for (bool is_set = true; rest->size && !take_text(rest, ":");) {
            char letter = take_bytes(rest, 1).data[0];
            if (letter == ')')
                return false;
            is_set &= letter != '-';
            flags->folds_case = letter == 'i' ? is_set : flags->folds_case;
            flags->is_multiline = letter == 'm' ? is_set : flags->is_multiline;
        }
    return true;
}

struct twins {
    ARRAY(size_t) by_offset; /* From the fork that starts an alternative. */
};

static void pair_twins(struct builder *builder, size_t fork, struct twins *twins)
{
    struct instruction *program = builder->model->program.items;
    for (size_t at = fork; at < here(builder); at++) {
        size_t read = MAX(at, fork + 1);
        if (read == here(builder) || !program[read].is_literal)
            return;
        if (at - fork == twins->by_offset.count)
            *ARRAY_PUSH(&twins->by_offset) = at;
        program[at].to_twin = -(int32_t)(at - twins->by_offset.items[at - fork]);
    }
}

/* NOLINTBEGIN(misc-no-recursion): GROUP_DEPTH_MAX bounds it. */
static void take_alternatives(struct builder *builder, struct flags flags, unsigned depth);

static void take_sequence(struct builder *builder, struct flags *flags, unsigned depth)
{
    struct slice *rest = &builder->rest;
    builder->atom = here(builder);
    while (rest->size && !is_one_of(rest->data[0], "|)") && !builder->has_failed) {
        uint64_t min = 0;
        uint64_t max = 0;
        struct flags inner = *flags;
        size_t start = here(builder);
        if (take_quantifier(rest, &min, &max)) {
            repeat_atom(builder, min, max);
        } else if (!take_text(rest, "(")) {
            take_atom(builder, *flags);
        } else if (take_group_start(rest, &inner)) {
            take_alternatives(builder, inner, depth + 1);
            take_text(rest, ")");
            builder->atom = start;
        } else {
            *flags = inner;
        }
    }
}

static void take_alternatives(struct builder *builder, struct flags flags, unsigned depth)
{
    struct twins twins = {0};
    ARRAY(size_t) exits = {0};
    builder->has_failed |= depth > GROUP_DEPTH_MAX;
    while (!builder->has_failed) {
        size_t fork = here(builder);
        emit_move(builder, MOVE_JUMP, 1);
        take_sequence(builder, &flags, depth);
        pair_twins(builder, fork, &twins);
        if (!take_text(&builder->rest, "|"))
            break;
        *ARRAY_PUSH(&exits) = here(builder);
        emit_move(builder, MOVE_JUMP, 0);
        builder->model->program.items[fork].move = MOVE_FORK;
        builder->model->program.items[fork].to_target = (int32_t)(here(builder) - fork);
    }
    ARRAY_EACH (at, &exits)
        builder->model->program.items[*at].to_target = (int32_t)(here(builder) - *at);
    ARRAY_FREE(&exits);
    ARRAY_FREE(&twins.by_offset);
}
/* NOLINTEND(misc-no-recursion) */

bool pattern_model_build(struct pattern_model *model, struct slice source, int64_t *steps)
{
    struct builder builder = {.model = model, .rest = source};
    builder.steps = steps;
    take_alternatives(&builder, (struct flags){0}, 0);
    emit_move(&builder, MOVE_AT_END, 0);
    return !builder.has_failed;
}
