#include "ui/widgets/file_chooser.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "formats/filename.h"
#include "ui/examples.h"
#include "ui/widgets/folder_list.h"

#include <Xm/List.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH = 600, LABEL_WIDTH = 56, GAP = 6 };
enum { MOST_ROWS = 14, LEAST_ROWS = 4, ROW_HEIGHT = 22, HEIGHT_BESIDE_ROWS = 390 };

typedef struct {
    FileRequest request;
    Dialog *dialog;
    Widget place, filter, list, entry;
    DialogNote *tally;
    FolderList files;
    EntryText name; /* the one suggested */
    char *replaced; /* the file that the user is being asked about */
} FileChooser;

static void show_tally(const FileChooser *chooser) {
    const FolderList *files = &chooser->files;
    size_t folders = 0;
    while (folders < files->shown && files->entries[folders].is_folder)
        folders++;
    size_t others = files->shown - folders;
    char text[128] = "";
    text_append(text, sizeof text, "%zu folder%s and %zu file%s", folders, number_plural(folders),
                others, number_plural(others));
    if (files->left_out > 0)
        text_append(text, sizeof text, "; the filter hides %zu", files->left_out);
    dialog_note_set(chooser->tally, ROW_FAINT, text);
}

static void show_items(void *context) {
    FileChooser *chooser = context;
    FolderList *files = &chooser->files;
    folder_list_filter(files, entry_get(chooser->filter).text);
    XmString *labels = (XmString *)(void *)XtCalloc((Cardinal)files->shown + 1, sizeof(XmString));
    for (size_t i = 0; i < files->shown; i++) {
        char label[256];
        utf8_clean(span_of(files->entries[i].name), label, sizeof label - 1);
        text_append(label, sizeof label, "%s", files->entries[i].is_folder ? "/" : "");
        labels[i] = XmStringCreateLocalized(label);
    }
    XmListDeleteAllItems(chooser->list);
    XmListAddItemsUnselected(chooser->list, labels, (int)files->shown, 0);
    for (size_t i = 0; i < files->shown; i++)
        XmStringFree(labels[i]);
    XtFree((char *)labels);
    show_tally(chooser);
}

/* Shows a folder. It always returns false, so that as a button's action it keeps the dialog open.
 */
static bool enter(FileChooser *chooser, const char *path, Error *error) {
    if (!folder_list_read(&chooser->files, path, error))
        return false;
    /* A part of a name was typed to find something in the folder before. */
    if (!strpbrk(entry_get(chooser->filter).text, "*?[."))
        entry_set(chooser->filter, "");
    show_items(chooser);
    entry_set(chooser->place, chooser->files.folder);
    if (chooser->request.mode != CHOOSE_NEW_FILE)
        entry_set(chooser->entry, "");
    return false;
}

static bool enter_named(FileChooser *chooser, const char *name, Error *error) {
    char *path = folder_path_of(chooser->files.folder ? chooser->files.folder : ".", name, error);
    if (path)
        enter(chooser, path, error);
    free(path);
    return false;
}

static bool submit(FileChooser *chooser, const char *const *paths, size_t count, Error *error) {
    const FileRequest *request = &chooser->request;
    return memory_replace_text(request->folder, chooser->files.folder, error) &&
           request->chosen(request->context, (InputPaths){paths, count}, error);
}

static bool submit_replaced(void *context, Error *error) {
    FileChooser *chooser = context;
    return submit(chooser, &(const char *){chooser->replaced}, 1, error);
}

static bool replace(void *context, Error *error) {
    (void)error;
    dialog_run(((FileChooser *)context)->dialog, submit_replaced, context);
    return true;
}

static bool accept_path(FileChooser *chooser, const char *path, Error *error) {
    ChooserMode mode = chooser->request.mode;
    if (path_is_folder(path) && (mode != CHOOSE_INPUTS || path[strlen(path) - 1] == '/')) {
        entry_set(chooser->entry, chooser->name.text);
        return enter(chooser, path, error);
    }
    if (mode != CHOOSE_NEW_FILE || access(path, F_OK) != 0)
        return submit(chooser, &path, 1, error);
    if (memory_replace_text(&chooser->replaced, path, error))
        dialog_confirm(chooser->list, "Replace this file?", path, "Replace", replace, chooser);
    return false;
}

static bool accept_selection(FileChooser *chooser, const int *positions, size_t count,
                             Error *error) {
    const FolderEntry *first = &chooser->files.entries[positions[0] - 1];
    if (count == 1)
        return accept_path(chooser, first->path, error);
    const char **paths = memory_new(count, sizeof *paths, error);
    for (size_t i = 0; paths && i < count; i++)
        paths[i] = chooser->files.entries[positions[i] - 1].path;
    bool ok = paths && submit(chooser, paths, count, error);
    free((void *)paths);
    return ok;
}

static bool accept(void *context, Error *error) {
    FileChooser *chooser = context;
    Widget focus = XmGetFocusWidget(chooser->list);
    const XEvent *event = XtLastEventProcessed(XtDisplay(chooser->list));
    bool by_key = event && event->type == KeyPress;
    if (by_key && focus == chooser->place)
        return enter_named(chooser, entry_get(chooser->place).text, error);
    if (by_key && focus == chooser->filter) {
        if (chooser->files.shown > 0)
            XmListSelectPos(chooser->list, 1, True);
        XmProcessTraversal(chooser->files.shown > 0 ? chooser->list : chooser->entry,
                           XmTRAVERSE_CURRENT);
        return false;
    }

    int *positions, count;
    XtVaGetValues(chooser->list, XmNselectedPositions, &positions, XmNselectedPositionCount, &count,
                  NULL);
    /* Return or a double click enters a folder. Only the button chooses the folder itself. */
    if (focus == chooser->list && count == 1 && chooser->files.entries[positions[0] - 1].is_folder)
        return enter(chooser, chooser->files.entries[positions[0] - 1].path, error);

    EntryText name = entry_get(chooser->entry);
    if (name.text[0]) {
        char *path = folder_path_of(chooser->files.folder, name.text, error);
        bool ok = path && accept_path(chooser, path, error);
        free(path);
        return ok;
    }
    if (count > 0)
        return accept_selection(chooser, positions, (size_t)count, error);
    if (chooser->request.mode == CHOOSE_INPUTS)
        return accept_path(chooser, chooser->files.folder, error);
    return FAIL(error, "Choose a file, or type its name.");
}

static void on_select(Widget list, XtPointer context, XtPointer call) {
    (void)list;
    FileChooser *chooser = context;
    const FolderEntry *item =
        &chooser->files.entries[((XmListCallbackStruct *)call)->item_position - 1];
    if (chooser->request.mode != CHOOSE_NEW_FILE)
        entry_set(chooser->entry, "");
    else if (!item->is_folder)
        entry_set(chooser->entry, item->name);
}

static void on_open_item(Widget list, XtPointer context, XtPointer call) {
    (void)list;
    /* Motif passes Return on to the main button by itself, but not a double click. */
    if (((XmListCallbackStruct *)call)->event->type != KeyPress)
        dialog_run(((FileChooser *)context)->dialog, accept, context);
}

static bool enter_parent(void *context, Error *error) {
    return enter_named(context, "..", error);
}

static void go_up(void *context) {
    dialog_run(((FileChooser *)context)->dialog, enter_parent, context);
}

static bool enter_examples(void *context, Error *error) {
    char *folder = examples_folder(error);
    if (folder)
        enter(context, folder, error);
    free(folder);
    return false;
}

static bool make_folder(void *context, const char *name, Error *error) {
    FileChooser *chooser = context;
    if (!name[0])
        return FAIL(error, "Type a name for the folder.");
    char *path = folder_path_of(chooser->files.folder, name, error);
    bool ok = path && (mkdir(path, 0777) == 0 || (errno == EEXIST && path_is_folder(path)) ||
                       FAIL_SYSTEM(error, name, "make the folder"));
    if (ok) {
        enter(chooser, path, error);
        XmProcessTraversal(chooser->entry, XmTRAVERSE_CURRENT);
    }
    free(path);
    return ok && error->kind == ERROR_NONE;
}

static void ask_folder_name(void *context) {
    const FileChooser *chooser = context;
    dialog_prompt(chooser->list, (Prompt){"New folder", "Name", "", NULL, make_folder, context});
}

static void release(void *state) {
    FileChooser *chooser = state;
    folder_list_free(&chooser->files);
    free(chooser->replaced);
}

static void add_place(FileChooser *chooser, Widget body) {
    Widget bar = field_new(body, "Folder", LABEL_WIDTH), buttons = row_new(bar, GAP);
    button_new(buttons, "Up", go_up, chooser);
    if (chooser->request.mode == CHOOSE_NEW_FILE)
        button_new(buttons, "New folder…", ask_folder_name, chooser);
    chooser->place = entry_new(bar, "", WIDTH / 3);
    field_fill(chooser->place);
    form_pin(buttons, "rtb", 0);
    form_join(chooser->place, 'r', buttons, GAP);
}

/* Without one of its own, a request shows the files that end as the suggested name does. */
static void add_filter(FileChooser *chooser, Widget body) {
    const char *ending = strrchr(chooser->name.text, '.');
    char filter[64] = "";
    if (chooser->request.filter || ending)
        text_append(filter, sizeof filter, "%s%s", chooser->request.filter ? "" : "*",
                    chooser->request.filter ? chooser->request.filter : ending);
    chooser->filter = entry_new(field_new(body, "Filter", LABEL_WIDTH), filter, WIDTH / 3);
    field_fill(chooser->filter);
    widget_on(chooser->filter, XmNvalueChangedCallback, show_items, chooser);
}

static void add_list(FileChooser *chooser, Widget body) {
    int room = (int)(screen_room(body) / skin_of(body)->scale) - HEIGHT_BESIDE_ROWS;
    bool several = chooser->request.mode == CHOOSE_INPUTS;
    Arg arguments[] = {{XmNvisibleItemCount, CLAMPED(room / ROW_HEIGHT, LEAST_ROWS, MOST_ROWS)},
                       {XmNselectionPolicy, several ? XmEXTENDED_SELECT : XmBROWSE_SELECT},
                       {XmNlistSizePolicy, XmCONSTANT},
                       {XmNwidth, skin_pixels(skin_of(body), WIDTH - 20)}};
    chooser->list = XmCreateScrolledList(body, (char *)"files", arguments, XtNumber(arguments));
    XtManageChild(chooser->list);
    XtAddCallback(chooser->list, XmNextendedSelectionCallback, on_select, chooser);
    XtAddCallback(chooser->list, XmNbrowseSelectionCallback, on_select, chooser);
    XtAddCallback(chooser->list, XmNdefaultActionCallback, on_open_item, chooser);
}

void file_chooser_show(Widget parent, FileRequest request) {
    Dialog *dialog = dialog_new(parent, request.title, WIDTH);
    FileChooser *chooser = widget_state(dialog_body(dialog), sizeof *chooser, release);
    *chooser = (FileChooser){.request = request, .dialog = dialog};
    utf8_clean(span_of(request.name), chooser->name.text, sizeof chooser->name.text);
    add_place(chooser, dialog_body(dialog));
    add_filter(chooser, dialog_body(dialog));
    add_list(chooser, dialog_body(dialog));
    chooser->tally = dialog_add_wide_note(dialog);
    chooser->entry =
        entry_new(field_new(dialog_body(dialog), "Name", LABEL_WIDTH), request.name, 200);
    field_fill(chooser->entry);
    if (request.mode == CHOOSE_INPUTS) {
        dialog_add_text(dialog, ROW_FAINT,
                        "Choose a file, several files (with Ctrl or Shift) or a folder. With "
                        "nothing chosen, the folder on show is opened.");
        dialog_add_button(dialog, "Examples", enter_examples, chooser);
    }
    dialog_add_button(dialog, "Cancel", NULL, NULL);
    dialog_add_button(dialog, request.verb, accept, chooser);

    const char *const starts[] = {*request.folder ? *request.folder : ".", ".", "/"};
    Error error;
    for (size_t i = 0; i < COUNT_OF(starts) && !chooser->files.folder; i++)
        enter(chooser, starts[i], &error);
    if (chooser->files.folder)
        dialog_show(dialog, chooser->entry);
    else
        dialog_close(dialog);
}

static bool fill_entry(void *context, InputPaths paths, Error *error) {
    if (paths.count != 1)
        return FAIL(error, "Choose one file or one folder.");
    entry_set(context, paths.paths[0]);
    return true;
}

static void browse_for_entry(void *context) {
    const FileRequest *request = context;
    file_chooser_show(request->context, *request);
}

Widget file_entry_add(Dialog *dialog, const char *label, const char *path, FileRequest request) {
    Widget entry = dialog_add_entry(dialog, label, path, NULL);
    FileRequest *kept = widget_state(entry, sizeof *kept, NULL);
    *kept = request;
    kept->chosen = fill_entry;
    kept->context = entry;
    Widget button = button_new(XtParent(entry), "Browse…", browse_for_entry, kept);
    XtVaSetValues(button, XmNnavigationType, XmTAB_GROUP, NULL); /* so that it follows the entry */
    form_pin(button, "rtb", 0);
    XtVaSetValues(entry, XmNwidth, skin_pixels(skin_of(entry), 100),
                  NULL); /* the form stretches it */
    form_join(entry, 'r', button, 8);
    return entry;
}
