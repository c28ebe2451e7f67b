/* A log as a set of bits, which keeps the states small.
 *
 * An epoch has one leader, who writes its epoch entry and at most one record, so two bits for
 * each epoch name every item there can be. A log holds its items in the order of their bits,
 * and a record's offset is the number of records below it.
 */

#define ENTRY(e) (1 << (2 * (e)))
#define RECORD(e) (2 << (2 * (e)))
#define RECORDS_OF(items) ((items) & 42) /* 101010 */

#define FIRST_OF(items) ((items) & -(items))
#define UP_TO(item) (2 * (item) - 1)
#define LACKS(a, b) ((b) & ~(a))
#define IS_PREFIX(a, b) ((a) == (b) || (!LACKS(b, a) && FIRST_OF(LACKS(a, b)) > (a)))

/* Whether b has each record of a, at the same offset. */
#define HAS_RECORDS(b, a) IS_PREFIX(RECORDS_OF(a), RECORDS_OF(b))

/* Tips order by last epoch entry and then by next offset, which is by last item. */
#define TIP(a) \
    ((a) >= 32 -> 6 : ((a) >= 16 -> 5 : ((a) >= 8 -> 4 : ((a) >= 4 -> 3 : ((a) >= 2 -> 2 : (a))))))

/* What a keeps beside b: up to the lesser end of the newest epoch that both have. */
#define CUT(a, b, e, older) \
    ((a) & (b) & ENTRY(e) -> (a) & (UP_TO(ENTRY(e)) | ((b) & RECORD(e))) : older)
#define COMMON_PREFIX(a, b) CUT(a, b, 2, CUT(a, b, 1, CUT(a, b, 0, 0)))
