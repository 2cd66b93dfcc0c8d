# make install and make uninstall honour PREFIX and DESTDIR. make dist gives a tarball of the last
# commit, and make deb a Debian package, both in the build folder.

.PHONY: install uninstall dist deb

install: programs $(BUILD)/seecube.1
	@tools/package/install.sh install $(BUILD) "$(DESTDIR)$(PREFIX)"

uninstall:
	@tools/package/install.sh uninstall $(BUILD) "$(DESTDIR)$(PREFIX)"

$(BUILD)/seecube.1: $(BUILD)/seecube tools/package/manual.sh
	@tools/package/manual.sh $< >$@

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=seecube-$(VERSION)/ -o $(BUILD)/seecube-$(VERSION).tar.gz HEAD

deb: programs $(BUILD)/seecube.1
	@tools/setup/packages.sh check deb
	@tools/package/deb.sh $(BUILD) $(VERSION)
