# make install and make uninstall honour PREFIX and DESTDIR. make dist gives a tarball of the last
# commit, and make deb a Debian package, both in the build folder. make check-fresh tries them all.

.PHONY: install uninstall dist deb check-fresh

MAN_PAGES := $(BUILD)/seecube.1 $(BUILD)/seecube-generate.1

install: programs $(MAN_PAGES)
	@tools/package/install.sh install $(BUILD) "$(DESTDIR)$(PREFIX)"

uninstall:
	@tools/package/install.sh uninstall $(BUILD) "$(DESTDIR)$(PREFIX)"

$(MAN_PAGES): %.1: % tools/package/manual.sh
	@tools/package/manual.sh $< $(VERSION) >$@

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=seecube-$(VERSION)/ -o $(BUILD)/seecube-$(VERSION).tar.gz HEAD

deb:
	@tools/setup/packages.sh install build window deb
	@$(MAKE) -j$(JOBS) programs $(MAN_PAGES)
	@tools/package/deb.sh $(BUILD) $(VERSION)

check-fresh: dist
	@tools/setup/packages.sh install fresh
	@tools/package/check-fresh.sh $(BUILD)/seecube-$(VERSION).tar.gz $(BUILD)/fresh
