# Regular expressions for idioms and contractions, each with the plainer words that replace it, in
# this order. The text has no apostrophes, a comma between spaces for any punctuation that divides,
# and "#1" for a name from the scene.

# Asides, and second thoughts. "oops" takes back what came before it.
', (uh+|um+|er+m?|ever|like|please|(under|in) any \w+|whatever you do|i repeat) ,': ''
'^(ok|okay|alright) (?=(so|now|that|thats|it|its|you|youre|the)\b)': ''
'\b(never|not|dont) , (?=ever\b)': '\1 '
'(, )?\b((no|oh) (, )?)*(sorry|oops|i meant?(?! it\b)|scratch that)\b( ,)?': ' oops '
'((, )?\b(no|oh) (, )?|, )(wait|actually)\b( ,)?': ' oops '
'\bif (you (need|want|like|must|have)( to)?|(thats|its) (easier|better)|(it|that) helps)$': ''
'\bif (necessary|needed|need be)\b|(?<!\bi )(?<!not )(?<!nt )\blike (that|this)\b': ''

# Requests and permissions that look like something else.
'\b(why (do|ca|wo)nt|cant|couldnt|wont|wouldnt) (you|we|it)\b|\bwhy not\b': please
'\b(dont|do not|never) (forget|fail|hesitate|be afraid) to\b|\bfeel free to\b': please
'\b(would|do) you mind\b|\bif you (dont mind|can|could)\b|\bhow about\b|\bgo ahead and\b': please
'\b(dont|do not|wouldnt|wont) mind (if|when|you|it|\w+ing)\b': 'fine \2'
'\bno (problem|worries|biggie|big deal|objection)\b|\bnot a (problem|big deal)\b|\ball right\b|(?<=s )safe(?= to)': fine
'\bwho cares if\b': not care about
'\b(wouldnt|would not|wont) hurt to\b': please
'(^|, )(please )?have (it|the)\b': '\1keep \3'
'\bnever ?mind\b|\bwho cares\b|\b(is )?(less important|(a )?low priority)\b': ignore
'\b(do you|does it) (really )?(have|need) to\b|\bmust (you|it)\b': why

# Negations.
'\b(is|are|was|were|do|does|did|should|must|would|could|need|have|has)nt\b': '\1 not'
'\b(cant|cannot|can never) be too\b': be
'\b(cant|wont|no longer|no way|hardly|i doubt|(the )?last thing)\b': not
'\b(any|every)(where|thing) (but|except|other than)\b|\b(apart from|except( for)?)(?= (over|near|above))': not
'\b(at|on|under|in) no (point|time|account|circumstances|case)\b': never
'\b(failed|forgot) to\b': did not
'\bno (need|reason)\b|\bnot have to\b': not need
'\bnot (bothered|fussed)\b': not worried
'\bnot bother(?= (with|to|\w+ing)\b)': not need
'\bnot ((feel|look|seem)s? |very |at all )*(safe|happy)\b': unsafe
'\b(nope|nah)\b': 'no'
'((the|my) #\d+) (is )?(a )?(off limits|out of bounds|no go( zone| area)?)': 'avoid \1'

# Contractions. Their subjects stay marked, since in speech they begin a new clause.
'\b(path|route|way|line|one|side|height|speed|pace) thats\b': '\1'
'\b(youre|your(?= \w+ing\b| too))\b': youre is
'\b(theyre|thats|its(?! (own|side|speed|height|distance|path|way)\b))\b': its is
'\byoull\b': youre will
'\bitll\b': its will
'\bwhere (im|i)\b.*': me
'\bim\b': i am
'\bive\b': i have
'\bill\b': i will
'\bid\b': i would
'\b(you|it) (keeps?|kept) (\w+ing)\b': '\1 is \3'
'\b(keep|stop) (.{1,30}?) from (\w+ing)\b': 'not \3 \2'

# Amounts.
'\bfor (my (taste|liking)|comfort)\b|\ba (single )?drop\b(?= spil)': ''
'\bsome (distance|space|room)\b': 'more \1'
'\bmore or less\b|\bat (least|all)\b|\bever so\b|\bfor (me|us)\b|\b(right|straight) away\b': ''
'\b(far|way) (too|more|less|\w+er)\b': '\2'
'\b(too|so) far (up|down)\b': 'too \2'
'\b(\w+er|more \w+)\b(.{0,25}?) than (i (would )?(like|want|prefer|am)|necessary|needed|(you|it) (need|should|ha))[^,]*': 'too \1\2 '
'\bto (close(?! (the|in|that))|near|far|high|low|fast|slow(?! \w)|much)\b': 'too \1'
'\b(so|awfully|uncomfortably|dangerously|scarily) (close|near|far|high|low|fast|slow|quick|rapid|much|tilted)': 'too \2'
'\bso (straight|level|upright|careful|cautious|worried)\b': 'too \1'
'\b(do not )?(need to )?(be )?(too|overly|less) (careful|cautious|worried)\b': not need care
'\b(you )?(worry|care)\w* (too much|less)\b': not need care
'\b(a )?(little|tiny|small|wee) (bit|touch)\b|\ba (little|touch|tad)\b': ''
'(?<=\w) too$': ''
'\btoo little\b': too small

# Nearness.
'\bi (need|want) (more )*(room|space)( than that)?$|(^|, )personal space(?= ,| please|$)': ', away from me'
'\b(straight|right) (over|across|through|towards?)\b': '\2'
'\belbow room\b': room
'\bcut(?:t(ing))? (across|over|through)\b': 'go\1 over'
'\bcut(?:t(ing))? (it )?(?=clos|near)': 'go\1 '
'\b(makes?|making|made) me\b': ''
'\b(scar|frighten|bother|annoy|startl|worr|freak|upset)\w* me\b': scary
'\b(back (off|up|away)|(step|stay|move|stand|get|keep|pull) back|out of)\b': away
'\b(leave|leaving) (.{1,30}?) alone\b': 'avoid \2'
'\b(keep|maintain|keeping) ((a|your|some|good|safe|the) )*distance\b': '\1 away'
'\bin my (personal )?(face|space|way)\b|\bmy personal space\b': near me
'\bmy (head|hands?|arms?|eyes?|elbows?|shoulders?|torso|body|chest|lap|space|way|side( of the table)?)\b': me
'\b(at|by) me\b|\bin my direction\b': near me
'\b(com(e|es|ing)|bring it)(( \w+)? (close|near)(r|er)?)(?= ,|$)': '\1\3 to me'
'\b(next|up) to\b|\bup (against|close)\b|\bon top of\b|\bclose up\b': near
'\b(past|to|by) (the|one) side of\b|\b(beside|alongside|past)(?=.* (instead|not|rather)\b)': around
'\bclose the\b': reduce the
'\b(just|barely|only) (.{0,15}(inch|inches|cm|centimet\w+)( or \w+)? )?(above|over|off)\b': near
'\b(well|far|further|farther) (above|off)\b|\b(foot|feet|met(er|re)s?) (away )?from\b': far from
'\b(spill|drip|splash|slosh)\w* (\w+ )?(on|onto|over) ((the|my) #)': 'hit \4'
'\blook out\b': beware

# Speed.
'\b(no|whats the( big)?|where is the) (hurry|rush)\b|\bslow(ing)? (it|things|yourself|(the|your) \w+) down\b': slow
'\btake (it easy|your time|more time|longer)\b|\b(ease (up|off)|easy does it)\b': slow
'\b(is|are) (rushing|racing|speeding)\b(?! up)': is too fast
'\btak(e|es|ing) ((too|so|this) long|forever|ages)\b': too slow
'\b(get a move on|get on with it|step on it|sooner|in less time|chop chop|pick up the (pace|speed))\b': faster

# Height and tilt.
'\b(pick(ing)? up the|(put|set) (the|my) \w+ down)\b': throw the
'\bkeep (it up$|up the)|\b(by|near|at) the ceiling\b': ''
'\b(vertical|z) (clearance|distance|separation|gap|offset)\b': height
'\bfix(?= the (tilt|angle|lean))': reduce
'\b(pick|step) it up\b|\bstep up the\b': raise
'\b(right (side|way) up|straight up( and down)?|parallel (to|with) the \w+|(fac|point)(e|es|s|ing)? up(wards?)?)\b': upright
'\bupside down\b': tilted
'\b(tilt|tip|lean)(\w*) (it )?too far\b': 'too \1\2'
'\b(high|low)(er)? level\b': '\1\2'
'\b(slow\w*|hurry|calm|straighten|shut|whats|give|hold) (up|down)\b': '\1'
'\b(further|farther) (up|down|towards?|over|to)\b': 'more \2'
'\b(spill|drop|lose|spilling) (a|one|any) drop\b': spill
'\bdrop(ping)? (the|my|it)\b(?! .*\b(down|lower|speed|height))': throw the
'\bfine tun\w+': adjust
