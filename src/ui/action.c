#include "ui/action.h"

#include "base/memory.h"

#include <X11/Xutil.h>
#include <ctype.h>
#include <string.h>

const char *const menu_labels[MENU_COUNT] = {"_File",    "_View",    "_Select",  "_Play",
                                             "P_resent", "_Analyse", "_Colours", "_Help"};

const Action *action_find(const App *app, const char *id) {
    for (size_t i = 0; i < app->action_count; i++)
        if (app->actions[i].id && strcmp(app->actions[i].id, id) == 0)
            return &app->actions[i];
    return NULL;
}

static const char *keysym_name(const Action *action) {
    const char *last = strrchr(action->key, '+');
    return last ? last + 1 : action->key;
}

const Action *action_for_key(const App *app, KeySym key, unsigned modifiers) {
    for (size_t i = 0; i < app->action_count; i++) {
        const Action *action = &app->actions[i];
        if (action->key && XStringToKeysym(keysym_name(action)) == key &&
            !strstr(action->key, "Ctrl+") == !(modifiers & ControlMask) &&
            !strstr(action->key, "Shift+") == !(modifiers & ShiftMask))
            return action;
    }
    return NULL;
}

bool action_is_enabled(const Action *action, const App *app) {
    return (app->replay || !(action->flags & ACTION_NEEDS_TRACE)) &&
           (!action->enabled || action->enabled(app));
}

void action_run(const Action *action, App *app, size_t position) {
    if (!action_is_enabled(action, app))
        return;
    if (action->run)
        action->run(app);
    else
        action->run_with(app, action->list ? (int)position : action->argument);
}

static ShortText plain_label(const char *label) {
    const char *dots = strstr(label, "…");
    ShortText text = {""};
    for (size_t length = 0; *label && label != dots && length + 1 < sizeof text.text; label++)
        if (*label != '_')
            text.text[length++] = *label;
    return text;
}

ShortText action_title(const Action *action) {
    return plain_label(action->label);
}

ShortText menu_title(MenuId menu) {
    return plain_label(menu_labels[menu]);
}

ShortText action_key_name(const Action *action) {
    static const char *const signs[][2] = {
        {"plus", "+"},     {"minus", "−"},        {"period", "."},     {"comma", ","},
        {"Escape", "Esc"}, {"Next", "Page Down"}, {"Prior", "Page Up"}};
    ShortText text = {""};
    if (!action->key)
        return text;
    const char *name = keysym_name(action);
    int modifiers_length = (int)(name - action->key);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcmp(name, signs[i][0]) == 0)
            name = signs[i][1];
    text_append(text.text, sizeof text.text, "%.*s%c%s", modifiers_length, action->key,
                toupper((unsigned char)name[0]), name + 1);
    return text;
}

static char mnemonic_of(const char *label) {
    const char *mark = strchr(label, '_');
    return (char)toupper((unsigned char)(mark ? mark[1] : label[0]));
}

ShortText action_key_path(const Action *action) {
    ShortText text = action_key_name(action);
    if (!action->key)
        text_append(text.text, sizeof text.text, "Alt+%c, %c",
                    mnemonic_of(menu_labels[action->menu]), mnemonic_of(action->label));
    return text;
}
