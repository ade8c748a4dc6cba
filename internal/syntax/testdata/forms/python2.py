def forms((key, value), rest=0777L):
    print "a", `key`, ur"b",
    print >>sys.stderr, key <> value
    print
    exec "a = 1" in scope
    try:
        pairs.map(lambda (a, (b, c)): a)
    except IOError, error:
        raise ValueError, "message"
