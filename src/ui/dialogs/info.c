/* The read-only dialogs: the health report, and those under Help. */
#include "ui/dialogs/dialogs.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "state/parameter_words.h"
#include "ui/action.h"
#include "ui/color_editor/editor.h"
#include "ui/sides.h"
#include "ui/widgets/dialog.h"
#include "views/table.h"

static const SheetColumns key_columns = {{0.3, 0.7}};

static void fill_side_health(const AppSide *side, Sheet *sheet) {
    inspect_health(side->index, sheet);
}

static void fill_health(void *context, Sheet *sheet) {
    sides_fill(context, sheet, fill_side_health);
}

void health_dialog_show(App *app) {
    dialog_report(app->shell, "Health report", 600, fill_health, app);
}

static void add_section(Sheet *sheet, const char *heading, const char *const (*rows)[2],
                        size_t count) {
    sheet_add(sheet, ROW_HEADING, NULL, "%s", heading);
    for (size_t i = 0; i < count; i++)
        sheet_add(sheet, ROW_VALUE, &key_columns, "%s\t%s", rows[i][0], rows[i][1]);
}

static void fill_keys(void *context, Sheet *sheet) {
    const App *app = context;
    static const char *const pointer[][2] = {
        {"Hover", "Show an object’s name and values"},
        {"Click", "Select it in every view; on a time axis, seek"},
        {"Wheel", "Zoom; on a time axis, zoom time (Shift: the rows)"},
        {"Drag", "Pan; on a time axis, pick a range (Shift: pan)"},
        {"Right-click", "Open the menu of a view, a node, a channel or a message"},
        {"Drag a view’s title", "Move the view; a double click maximises it"},
        {"Drag a divider", "Resize views or a panel; a double click resets it"},
        {"Drag on the strip", "Seek"},
        {"Right-drag on the strip", "Pick a range to zoom to and loop over (or Shift-drag)"},
        {"Right-click on the strip", "Back to the whole trace"},
    };
    static const char *const controls[][2] = {
        {"F10, Alt+letter", "Open a menu"},
        {"Shift+F10, Menu", "Open the menu of the selection and the current view"},
        {"Tab, Shift+Tab", "Move between the picture, the panel and the lists"},
        {"Space, arrows, Return", "Work the control that has the keyboard"},
        {"Esc", "Back to the picture; close a dialog"},
    };
    add_section(sheet, "Pointer", pointer, COUNT_OF(pointer));
    add_section(sheet, "Controls", controls, COUNT_OF(controls));
    for (MenuId menu = 0; menu < MENU_COUNT; menu++) {
        sheet_add(sheet, ROW_HEADING, NULL, "%s", menu_title(menu).text);
        for (size_t i = 0; i < app->action_count; i++) {
            const Action *action = &app->actions[i];
            if (action->menu == menu)
                sheet_add(sheet, ROW_VALUE, &key_columns, "%s\t%s", action_key_path(action).text,
                          action_title(action).text);
        }
    }
    sheet_add(sheet, ROW_HEADING, NULL, "Colour editor");
    color_editor_list_keys(sheet);
}

void keys_dialog_show(App *app) {
    dialog_report(app->shell, "Keys and pointer", 600, fill_keys, app);
}

static void fill_glossary(void *context, Sheet *sheet) {
    (void)context;
    sheet_add(sheet, ROW_HEADING, NULL, "Views");
    for (size_t i = 0; i < view_kind_count(); i++)
        sheet_add(sheet, ROW_VALUE, &key_columns, "%s\t%s", view_kind_at(i)->title,
                  view_kind_at(i)->question);
    sheet_add(sheet, ROW_HEADING, NULL, "Parameters");
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++)
        sheet_add(sheet, ROW_VALUE, &key_columns, "%s\t%s, %s", parameter_get(id)->name,
                  parameter_words(id)->title, parameter_words(id)->detail);
    sheet_add(sheet, ROW_HEADING, NULL, "Filters");
    sheet_add(sheet, ROW_PLAIN, NULL,
              "A filter selects whole messages by source, destination, tag, bytes, comm, hops, "
              "latency, flight, time and region:");
    sheet_add(sheet, ROW_FAINT, NULL, "tag == 3 && bytes > 4k && source in 0..15");
}

void glossary_dialog_show(App *app) {
    dialog_report(app->shell, "Views, parameters and filters", 760, fill_glossary, NULL);
}

void about_dialog_show(App *app) {
    dialog_message(
        app->shell, "Seecube " SEECUBE_VERSION,
        "Shows what a message-passing program does to its network.\n"
        "The idea and the torus grids are from Alva L. Couch, “Graphical representations "
        "of program performance on hypercube message-passing multiprocessors” (1988).");
}
