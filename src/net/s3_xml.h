/* s3_xml.h: reads the little of S3's XML that a listing and an error have. */
#ifndef LEAT_NET_S3_XML_H
#define LEAT_NET_S3_XML_H
#include "base/buffer.h"
#include "store/objects.h"

/* Fills in the names and the token. Keys start with `prefix`.
 * False, with the token as it was, unless it is a whole listing. */
bool s3_xml_listing(struct slice xml, struct slice prefix, struct object_listing *listing);
/* An error's code, which has only letters and digits; or empty. */
struct slice s3_xml_error_code(struct slice xml);

#endif
