/* api_terms.h: what the server and its command line must agree on. */
#ifndef LEAT_MODEL_API_TERMS_H
#define LEAT_MODEL_API_TERMS_H
#include "base/duration.h"

#define VISIBILITY_MS_MIN 100
#define VISIBILITY_MS_MAX (12 * MS_PER_HOUR)
/* Deeper JSON is sent as text. Go's parser stops at 10,000 levels, and a batch answer takes three.
 */
#define EMBEDDED_DEPTH_MAX 9997

/* By these words in a 503, a client knows to try another node. */
#define WORDS_DRAINING "this node is being decommissioned and takes no new produce"
#define WORDS_REMOVED "this node was removed from the cluster"
#define WORDS_BEHIND "this node has not caught up with its cluster"
/* And by these, that the request may have taken effect. */
#define WORDS_IN_DOUBT "may or may not"
#endif
