#include "ui/controllers/recent_files.h"

#include "session/recent.h"
#include "ui/controllers/loader.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAME_BYTES = 44, MOST_FOLDER_BYTES = 36 };

/* What the menu shows. A list of a menu has no context. */
static RecentTraces shown;

size_t recent_files_count(void) {
    recent_load(&shown);
    return shown.count + 1;
}

void recent_files_forget(void) {
    recent_free(&shown);
}

/* Appends the end of a text, which tells more than its start. */
static void append_end(MenuLabel *label, Span text, size_t most) {
    bool cut = text.length > most;
    while (text.length > most)
        utf8_next(&text);
    char clean[sizeof label->text];
    utf8_clean(text, clean, sizeof clean);
    text_append(label->text, sizeof label->text, "%s%s", cut ? "…" : "", clean);
}

MenuLabel recent_files_label(size_t position) {
    if (position >= shown.count)
        return shown.count ? (MenuLabel){"Clear this list"} : (MenuLabel){"None yet"};
    const StoredInputs *inputs = &shown.traces[position].inputs;
    const char *path = inputs->paths[0], *name = filename_base(path), *home = getenv("HOME");
    MenuLabel label = {""};
    append_end(&label, span_of(name), MOST_NAME_BYTES);
    if (inputs->count > 1)
        text_append(label.text, sizeof label.text, " and %zu more", inputs->count - 1);
    Span folder = {path, name - path > 1 ? (size_t)(name - path) - 1 : 1};
    size_t length = home ? strlen(home) : 0;
    bool at_home = length > 1 && strncmp(path, home, length) == 0 && path[length] == '/';
    if (at_home)
        folder = (Span){path + length, folder.length - length};
    text_append(label.text, sizeof label.text, "   in %s", at_home ? "~" : "");
    append_end(&label, folder, MOST_FOLDER_BYTES);
    return label;
}

void recent_files_open(App *app, int position) {
    Error error;
    if ((size_t)position < shown.count) {
        const RecentTrace *trace = &shown.traces[position];
        loader_open_as(app, stored_inputs_get(&trace->inputs), &trace->settings);
    } else if (shown.count > 0 && !recent_clear(&error)) {
        app_show_error(app, "Cannot clear the list", &error);
    }
}
