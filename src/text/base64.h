/* Base64, in which pages and SVG files hold images. */
#ifndef SEECUBE_TEXT_BASE64_H
#define SEECUBE_TEXT_BASE64_H

#include <stdio.h>

void base64_write(FILE *stream, const unsigned char *bytes, size_t size);

#endif
