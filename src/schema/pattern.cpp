#include <re2/re2.h>

extern "C" {
#include "base/utf8.h"
#include "schema/pattern.h"
}

/* RE2 fills whatever memory it is allowed with cached states. So a pattern gets the least of these
 * sizes, which grow fourfold, that holds its program. */
static constexpr int64_t memory_bytes_min = 64 * KIB;
static constexpr int64_t memory_bytes_max = 16 * MIB;
static constexpr size_t shown_bytes_max = 120;

struct pattern : re2::RE2 {
    using RE2::RE2;
};

static re2::StringPiece piece_of(slice text)
{
    return {text.size ? text.data : "", text.size};
}

pattern *pattern_compile(slice source, error *error)
{
    RE2::Options options;
    options.set_log_errors(false);
    options.set_never_capture(true);
    for (int64_t bytes = memory_bytes_min;; bytes *= 4) {
        options.set_max_mem(bytes);
        auto *compiled = new pattern(piece_of(source), options);
        if (compiled->ok())
            return compiled;
        bool needs_more = compiled->error_code() == RE2::ErrorPatternTooLarge;
        slice why = {compiled->error().data(), compiled->error().size()};
        why = utf8_prefix(why, shown_bytes_max);
        error_set(error, "not an RE2 expression: %.*s", SLICE_PRINT(why));
        delete compiled;
        if (!needs_more || bytes == memory_bytes_max)
            return nullptr;
    }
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
