/* list.h: an intrusive, circular, doubly linked list. The same struct is head and link. */
#ifndef LEAT_BASE_LIST_H
#define LEAT_BASE_LIST_H
#include <stdbool.h>

#include "base/macros.h"

/* A head needs list_init. A zeroed link is in no list. */
struct list {
    struct list *previous;
    struct list *next;
};

#define LIST_FIRST_OF(head, type, member)                                                          \
    (list_is_empty(head) ? NULL : CONTAINER_OF((head)->next, type, member))

/* Declares `link` as each link in turn. The body may remove that link, and no other. */
#define LIST_EACH(link, head)                                                                      \
    for (struct list * (link) = (head)->next, *link##_after = (link)->next; (link) != (head);      \
         (link) = link##_after, link##_after = (link)->next)

static inline void list_init(struct list *head)
{
    head->previous = head->next = head;
}

static inline bool list_is_empty(const struct list *head)
{
    return head->next == head;
}

static inline bool list_is_linked(const struct list *link)
{
    return link->next != NULL;
}

static inline void list_append(struct list *head, struct list *link)
{
    *link = (struct list){head->previous, head};
    head->previous->next = link;
    head->previous = link;
}

/* Does nothing for a link that is in no list. */
static inline void list_remove(struct list *link)
{
    if (!list_is_linked(link))
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (struct list){0};
}

/* Removes the first link and returns it, or NULL. */
static inline struct list *list_take_first(struct list *head)
{
    struct list *first = head->next;
    if (first == head)
        return NULL;
    head->next = first->next;
    head->next->previous = head;
    *first = (struct list){0};
    return first;
}

/* Appends the link unless it is in a list already. */
static inline void list_append_once(struct list *head, struct list *link)
{
    if (!list_is_linked(link))
        list_append(head, link);
}
#endif
