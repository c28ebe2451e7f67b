#include <re2/re2.h>

extern "C" {
#include "base/utf8.h"
#include "schema/pattern.h"
}

/* RE2 fills whatever memory it is allowed with cached states. So a pattern gets the least of these
 * sizes, which grow fourfold, that leaves a fair cache for its program. */
static constexpr int64_t memory_bytes_min = 64 * KIB;
static constexpr int64_t memory_bytes_max = 16 * MIB;
static constexpr int64_t bytes_per_instruction = 128;
static constexpr size_t shown_bytes_max = 120;

struct pattern : re2::RE2 {
    using RE2::RE2;
};

static re2::StringPiece piece_of(slice text)
{
    return {text.size ? text.data : "", text.size};
}

static bool needs_more_memory(const pattern &compiled)
{
    return compiled.ok()
               ? compiled.ProgramSize() * bytes_per_instruction > compiled.options().max_mem()
               : compiled.error_code() == RE2::ErrorPatternTooLarge;
}

pattern *pattern_compile(slice source, error *error)
{
    RE2::Options options;
    options.set_log_errors(false);
    options.set_never_capture(true);
    options.set_max_mem(memory_bytes_min);
    auto *compiled = new pattern(piece_of(source), options);
    while (needs_more_memory(*compiled) && options.max_mem() < memory_bytes_max) {
        delete compiled;
        options.set_max_mem(4 * options.max_mem());
        compiled = new pattern(piece_of(source), options);
    }
    if (compiled->ok()) {
        /* RE2 builds some of a matcher at its first use, which must not be the slow one. */
        pattern_matches_part(compiled, {"", 0});
        return compiled;
    }
    slice why = utf8_prefix({compiled->error().data(), compiled->error().size()}, shown_bytes_max);
    error_set(error, "not an RE2 expression: %.*s", SLICE_PRINT(why));
    delete compiled;
    return nullptr;
}

void pattern_free(pattern *pattern)
{
    delete pattern;
}

size_t pattern_memory_bytes(const pattern *pattern)
{
    return static_cast<size_t>(pattern->options().max_mem());
}

bool pattern_matches_whole(const pattern *pattern, slice text)
{
    return pattern->Match(piece_of(text), 0, text.size, RE2::ANCHOR_BOTH, nullptr, 0);
}

bool pattern_matches_part(const pattern *pattern, slice text)
{
    return pattern->Match(piece_of(text), 0, text.size, RE2::UNANCHORED, nullptr, 0);
}
