#include "manifest/step_ports.h"

#include "manifest/keys.h"
#include "manifest/toml_put.h"
#include "routing/route.h"

static bool is_full(const struct step_ports *ports)
{
    return ports->list.count > ROUTE_PORTS_MAX;
}

static bool has_port(const struct step_ports *ports, struct slice name)
{
    ARRAY_EACH (port, &ports->list)
        if (slice_equal(port->name, name))
            return true;
    return false;
}

static void add_port(struct step_ports *ports, struct slice name, const struct toml_value *table,
                     struct diagnostics *all)
{
    *ARRAY_PUSH(&ports->list) = (struct step_port){name, keys_expect(table, TOML_KIND_TABLE, all)};
}

static void fix_with_table(const struct toml_value *step, struct slice port,
                           struct diagnostics *all)
{
    struct buffer header = {0};
    toml_put_path(&header, step);
    buffer_put_text(&header, ".ports.");
    toml_put_key(&header, port);
    diagnostics_fix(all, "add [%s] with to = \"TOPIC\"", buffer_text(&header));
    buffer_free(&header);
}

static void add_listed(struct step_ports *ports, const struct toml_value *step,
                       const struct toml_value *entry, bool is_whole, struct diagnostics *all)
{
    struct slice name = toml_string(entry);
    if (has_port(ports, name)) {
        diagnostics_fault(all, entry, "the port \"%s\" is listed twice", name.data);
        diagnostics_fix(all, "list it once");
        return;
    }
    const struct toml_value *table = toml_find(toml_get(step, "ports"), name);
    if (!table && is_whole) {
        diagnostics_fault(all, entry, "the port \"%s\" is not connected", name.data);
        fix_with_table(step, name, all);
    }
    add_port(ports, name, table, all);
}

static int by_place(const void *a, const void *b)
{
    return toml_place_compare(((const struct step_port *)a)->table->place,
                              ((const struct step_port *)b)->table->place);
}

/* The fallback, and the port for what is invalid. */
static bool may_go_unlisted(const struct toml_value *step, struct slice port)
{
    return slice_equal(port, toml_string(toml_get(toml_get(step, "dispatch"), "fallback"))) ||
           slice_equal(port, toml_string(toml_get(toml_get(step, "validate"), "invalid")));
}

static void add_unlisted(struct step_ports *ports, const struct toml_value *tables,
                         const struct toml_value *list, struct diagnostics *all)
{
    struct step_ports written = {0};
    TOML_EACH (table, tables)
        *ARRAY_PUSH(&written.list) = (struct step_port){toml_slice(table->key), table};
    if (written.list.count)
        qsort(written.list.items, written.list.count, sizeof *written.list.items, by_place);

    ARRAY_EACH (port, &written.list) {
        if (is_full(ports) || has_port(ports, port->name))
            continue;
        if (list && !may_go_unlisted(tables->parent, port->name)) {
            diagnostics_fault(all, port->table, "the dispatch does not list this port");
            diagnostics_fix(all, "add \"%s\" to the ports on line %u, or remove this one",
                            port->name.data, list->place.line);
        }
        add_port(ports, port->name, port->table, all);
    }
    ARRAY_FREE(&written.list);
}

void step_ports_read(struct step_ports *ports, const struct toml_value *step,
                     struct diagnostics *all)
{
    bool is_whole = toml_is_whole(step);
    const struct toml_value *tables = toml_get(step, "ports");
    const struct toml_value *list =
        keys_expect(toml_get(toml_get(step, "dispatch"), "ports"), TOML_KIND_ARRAY, all);
    TOML_EACH (entry, list)
        if (!is_full(ports) && keys_expect(entry, TOML_KIND_STRING, all))
            add_listed(ports, step, entry, is_whole, all);
    if (tables && tables->kind != TOML_KIND_TABLE)
        return; /* The caller reports that. */
    add_unlisted(ports, tables, list, all);
    if (ports->list.count == 0 && is_whole) {
        diagnostics_fault(all, step, "the step has no ports");
        fix_with_table(step, SLICE("all"), all);
    }
}
