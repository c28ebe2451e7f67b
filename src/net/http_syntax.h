/* http_syntax.h: the character classes of RFC 9110. */
#ifndef LEAT_NET_HTTP_SYNTAX_H
#define LEAT_NET_HTTP_SYNTAX_H
#include <stdbool.h>

/* The lower-case form of a character that may be in a method or header name, or else 0. */
static inline char http_token_lower(char c)
{
    static const char lower[256] = "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                   "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                   "\0!\0#$%&'\0\0*+\0-.\0"
                                   "0123456789\0\0\0\0\0\0"
                                   "\0abcdefghijklmnopqrstuvwxyz\0\0\0^_"
                                   "`abcdefghijklmnopqrstuvwxyz\0|\0~";
    return lower[(unsigned char)c];
}

/* Whether it is barred from a header value. A tab is not. */
static inline bool http_is_control(char c)
{
    return (((unsigned char)c < ' ') & (c != '\t')) |
           (c == 0x7f); /* No branch, so it vectorises. */
}
#endif
