#include "meta/refusal.h"

#include <stdarg.h>
#include <stdio.h>

bool meta_refuse(struct meta_refusal *refusal, enum meta_result result, const char *advice,
                 const char *error, ...)
{
    refusal->result = result;
    refusal->advice = advice;
    va_list arguments;
    va_start(arguments, error);
    (void)vsnprintf(refusal->error.text, sizeof refusal->error.text, error, arguments);
    va_end(arguments);
    return false;
}
