/* Menu entries that run actions. */
#ifndef SEECUBE_UI_ACTION_MENU_H
#define SEECUBE_UI_ACTION_MENU_H

#include "ui/action.h"

/* Adds an entry, or a submenu if the action has a list. Whenever the menu opens, the entry shows
 * whether it is enabled and checked. NULL for a list that is empty. */
Widget action_menu_add(Widget menu, const Action *action);

#endif
