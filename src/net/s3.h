/* s3.h: an S3-compatible object store, through libcurl. */
#ifndef LEAT_NET_S3_H
#define LEAT_NET_S3_H
#include "store/objects.h"

/* Its texts are never NULL, and outlive the store. */
struct s3_options {
    const char *url;      /* http(s)://host/bucket[/prefix], or s3://bucket[/prefix]. */
    const char *endpoint; /* For an s3:// URL. Empty for Amazon's own. */
    const char *region;   /* Empty for us-east-1. */
    const char *access_key_id;
    const char *secret_access_key;
    const char *session_token; /* These two may be empty. */
    const char *ca_file;
};

/* Sends nothing. NULL if the options make no sense. */
struct objects *s3_open(const struct s3_options *options, struct error *error);
/* Ends the calls that are under way, and fails all later ones. From any thread. */
void s3_abort(struct objects *objects);
/* Takes NULL too. */
void s3_close(struct objects *objects);

#endif
