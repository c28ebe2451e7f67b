/* step_ports.h: pairs the ports that a step's dispatch lists with those that have a table. */
#ifndef LEAT_MANIFEST_STEP_PORTS_H
#define LEAT_MANIFEST_STEP_PORTS_H
#include "manifest/diagnostics.h"
#include "manifest/toml_value.h"

struct step_port {
    struct slice name;              /* Terminated. */
    const struct toml_value *table; /* NULL after a fault. */
};

struct step_ports {
    ARRAY(struct step_port) list;
};

/* Gives every port once: first those listed, then the others as they were written. It stops a
 * little past the most that a route may have. */
void step_ports_read(struct step_ports *ports, const struct toml_value *step,
                     struct diagnostics *all);
#endif
