#include "base/invariant.h"

#include <stdio.h>
#include <stdlib.h>

void invariant_failed(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "leat: internal check failed at %s:%d: %s\n", file, line, condition);
    abort();
}
