"""What a new shell for each command means for `cd`, `export` and aliases."""


def test_what_does_not_last_gets_a_line_and_no_turn_and_an_alias_gets_a_pointer(company, model):
    (company.project / "src").mkdir()
    pi = company.start(*company.flags, columns=80, rows=24)
    pi.submit("!cd src")
    pi.see("The change of folder does not last")
    pi.submit("!export X=1")
    pi.see("That does not last")
    pi.submit("!!cd secret")
    pi.until(lambda: "does not last" in pi.screen.partition("$ cd secret")[2])
    pi.submit("!cd src && echo in-${PWD##*/}")
    request = model.request(1)
    counted = "Ran `cd src`", "in-src", "The user ran a shell command", "secret", "does not last"
    assert [request.count(text) for text in counted] == [1, 1, 1, 0, 0]
    pi.see("reply 1")
    pi.see_idle()
    pi.submit("!my-alias -x")
    pi.see("If `my-alias` is an alias")
    pi.see("Load it with `shellCommandPrefix`")
    assert "code 127" in model.request(2).texts()[-1]
    assert not model.request(2).count("is an alias")
