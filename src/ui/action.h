/* An action is something that the user can ask for. The app's table of actions
 * (main_window/action_table.c) yields the menus, the keys, the buttons' tips and the list under
 * Help. */
#ifndef SEECUBE_UI_ACTION_H
#define SEECUBE_UI_ACTION_H

#include "ui/app.h"

typedef enum {
    MENU_FILE,
    MENU_VIEW,
    MENU_SELECT,
    MENU_PLAY,
    MENU_PRESENT,
    MENU_ANALYSE,
    MENU_COLORS,
    MENU_HELP,
    MENU_COUNT
} MenuId;

/* With "_" before the mnemonic. */
extern const char *const menu_labels[MENU_COUNT];

/* A list that makes an action a submenu. The action's `run_with` gets the position chosen. */
typedef struct {
    size_t (*count)(void);
    MenuLabel (*label)(size_t position);
} ActionList;

enum {
    ACTION_NEEDS_TRACE = 1 << 0,
    ACTION_STARTS_GROUP = 1 << 1, /* a line goes above it in its menu */
    ACTION_KEY_ONLY = 1 << 2,     /* it is listed under Help, but not in its menu */
};

typedef struct Action {
    MenuId menu;
    const char *label; /* with "_" before the mnemonic */
    const char *key;   /* as "Ctrl+Shift+o": the last part is a keysym's name. May be NULL. */
    unsigned flags;
    void (*run)(App *app); /* either this is set, or `run_with` */
    void (*run_with)(App *app, int argument);
    int argument;
    const char *id; /* for action_find; may be NULL */
    const ActionList *list;
    bool (*enabled)(const App *app); /* NULL for always */
    bool (*checked)(const App *app); /* NULL unless it is a toggle */
} Action;

/* These search the app's table of actions. */
const Action *action_find(const App *app, const char *id);

/* `modifiers` are ControlMask and ShiftMask. NULL if the key does nothing. */
const Action *action_for_key(const App *app, KeySym key, unsigned modifiers);

bool action_is_enabled(const Action *action, const App *app);

/* Does nothing unless it is enabled. `position` is the entry chosen, if it has a list. */
void action_run(const Action *action, App *app, size_t position);

/* As shown to the user: "Go to node", "Ctrl+O". */
ShortText action_title(const Action *action);
ShortText action_key_name(const Action *action);
ShortText menu_title(MenuId menu);

/* Its key or, if it has none, the mnemonics that reach it: "Alt+F, X". */
ShortText action_key_path(const Action *action);

#endif
