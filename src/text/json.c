#include "text/json.h"

#include "base/text.h"

void json_write_text(FILE *stream, const char *text) {
    fputc('"', stream);
    for (Span rest = span_of(text); rest.length > 0;) {
        uint32_t character = utf8_next(&rest);
        char bytes[4];
        if (character < ' ')
            fprintf(stream, "\\u%04x", character);
        else if (character == '"' || character == '\\')
            fprintf(stream, "\\%c", (int)character);
        else
            fwrite(bytes, 1, utf8_encode(character, bytes), stream);
    }
    fputc('"', stream);
}
