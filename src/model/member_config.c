#include "model/member_config.h"

#include "model/name.h"

bool member_name_is_valid(struct slice name)
{
    if (name.size == 0 || name.size > MEMBER_NAME_MAX || slice_is(name, ".") ||
        slice_is(name, ".."))
        return false;
    while (name.size) {
        struct slice part = slice_cut(&name, ':');
        if (name_span(part) != part.size)
            return false;
    }
    return true;
}
