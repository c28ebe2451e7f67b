/* fuzz_manifest.c: every fault has a fix, and a manifest without faults survives an export. */
#include "base/invariant.h"
#include "fuzz/fuzz.h"
#include "manifest/check.h"
#include "manifest/draw.h"
#include "manifest/export.h"
#include "manifest/manifest.h"
#include "manifest/plan.h"

static void check_plans(const struct setup *setup, struct diagnostics *all)
{
    struct buffer text = {0};
    struct setup again = {0};
    struct plan plan;
    export_setup(&text, setup);
    manifest_read(&again, buffer_slice(&text), all);
    INVARIANT(all->fault_count == 0);
    INVARIANT(plan_make(&plan, &again, setup, true, all) && plan.changes.list.count == 0);
    plan_free(&plan);

    INVARIANT(plan_make(&plan, setup, &(struct setup){0}, false, all));
    INVARIANT(plan.changes.list.count >= setup->topics.count + setup->steps.count);
    draw_mermaid(&text, &plan.goal);
    plan_free(&plan);
    setup_free(&again);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct setup setup = {0};
    struct diagnostics all = {0};
    manifest_read(&setup, (struct slice){(const char *)data, size}, &all);
    check_coverage(&setup, NULL, &all);
    ARRAY_EACH (diagnostic, &all.list)
        INVARIANT(diagnostic->place.line && *diagnostic->problem && *diagnostic->fix);
    if (all.fault_count == 0)
        check_plans(&setup, &all);
    diagnostics_free(&all);
    setup_free(&setup);
    return 0;
}
