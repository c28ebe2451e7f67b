#include "check/findings.h"

#include "base/memory.h"

void findings_add(struct findings *findings, const struct finding *finding)
{
    findings->counts.all++;
    findings->counts.repairable += !finding->way_out;
    if (findings->counts.listed == FINDINGS_LISTED_MAX)
        return;
    if (!findings->listed)
        findings->listed = memory_zeroed(FINDINGS_LISTED_MAX, sizeof *finding);
    struct finding *copy = &findings->listed[findings->counts.listed++];
    *copy = *finding;
    copy->topic = slice_copy(finding->topic);
}

void findings_rewind(struct findings *findings, struct finding_counts counts)
{
    while (findings->counts.listed > counts.listed)
        slice_free(findings->listed[--findings->counts.listed].topic);
    findings->counts = counts;
}

void findings_free(struct findings *findings)
{
    findings_rewind(findings, (struct finding_counts){0});
    free(findings->listed);
}
