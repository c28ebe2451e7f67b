#include <cstdio>
#include <toml++/toml.h>

extern "C" {
#include "base/memory.h"
#include "manifest/toml_tree.h"
}

static toml_text copy_text(std::string_view text)
{
    auto *data = static_cast<char *>(memory_zeroed(text.size() + 1, 1));
    return {data, text.copy(data, text.size())};
}

static toml_place place_of(const toml::source_region &region)
{
    return {region.begin.line, region.begin.column};
}

static toml_value *new_values(size_t count)
{
    return count ? static_cast<toml_value *>(memory_zeroed(count, sizeof(toml_value))) : nullptr;
}

static toml_value &add_item(toml_value &parent, const toml::source_region &region)
{
    toml_value &item = parent.items[parent.count++];
    item.parent = &parent;
    item.place = place_of(region);
    return item;
}

/* NOLINTNEXTLINE(misc-no-recursion): the caller bounds the depth. */
static void copy_node(const toml::node &node, toml_value &value)
{
    if (const auto *table = node.as_table()) {
        value.kind = TOML_KIND_TABLE;
        value.items = new_values(table->size());
        for (const auto &[key, member] : *table) {
            /* A table's key may first appear in the header of a table below it. */
            toml_value &item = add_item(value, member.is_table() ? member.source() : key.source());
            item.key = copy_text(key.str());
            copy_node(member, item);
        }
    } else if (const auto *array = node.as_array()) {
        value.kind = TOML_KIND_ARRAY;
        value.items = new_values(array->size());
        for (const toml::node &element : *array)
            copy_node(element, add_item(value, element.source()));
    } else if (const auto *string = node.as_string()) {
        value.kind = TOML_KIND_STRING;
        value.string = copy_text(string->get());
    } else if (const auto *integer = node.as_integer()) {
        value.kind = TOML_KIND_INTEGER;
        value.integer = integer->get();
    } else if (const auto *real = node.as_floating_point()) {
        value.kind = TOML_KIND_FLOAT;
        value.real = real->get();
    } else if (const auto *boolean = node.as_boolean()) {
        value.kind = TOML_KIND_BOOLEAN;
        value.integer = boolean->get();
    } else {
        value.kind = TOML_KIND_TIME;
    }
}

toml_value *toml_tree_parse(const char *text, size_t size, toml_syntax_fault *fault)
{
    try {
        const toml::table document = toml::parse(std::string_view(text, size));
        toml_value *root = new_values(1);
        copy_node(document, *root);
        return root;
    } catch (const toml::parse_error &error) {
        fault->place = place_of(error.source());
        (void)std::snprintf(fault->text, sizeof fault->text, "%s", error.what());
        return nullptr;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void free_content(toml_value &value)
{
    for (size_t i = 0; i < value.count; i++)
        free_content(value.items[i]);
    free(value.items);
    free(value.key.data);
    free(value.string.data);
}

void toml_tree_free(toml_value *root)
{
    if (root)
        free_content(*root);
    free(root);
}
