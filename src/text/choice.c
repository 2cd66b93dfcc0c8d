#include "text/choice.h"

#include "base/memory.h"

bool span_choose(Span word, const char *const *choices, size_t count, const char *what,
                 size_t *chosen, Error *error) {
    word = span_trim(word);
    for (size_t i = 0; i < count; i++) {
        if (span_is(word, choices[i])) {
            *chosen = i;
            return true;
        }
    }
    char list[ERROR_TEXT_SIZE / 2] = "";
    for (size_t i = 0; i < count; i++)
        text_append(list, sizeof list, "%s%s", i > 0 ? ", " : "", choices[i]);
    return FAIL_USAGE(error, "unknown %s '%.*s'; choose from %s", what, SPAN_SHOWN(word), list);
}

bool span_parse_flag(Span word, bool *flag, Error *error) {
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    size_t chosen = 0;
    if (!span_choose(word, words, COUNT_OF(words), "answer", &chosen, error))
        return FAIL_USAGE(error, "'%.*s' is neither yes nor no", SPAN_SHOWN(word));
    *flag = chosen % 2 == 1;
    return true;
}
