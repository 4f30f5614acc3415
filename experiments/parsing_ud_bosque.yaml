description: Dependency parsing on UD Portuguese-Bosque with gold tags, which anyone can download. Every system has its defaults.
task: parse
corpus: ud_portuguese_bosque
learner: {patience: 2}
order: 1
variant: first_order

systems:
  efg: {}
  manual: {note: "MSTParser's templates, and ours for the basic features that it lacks."}
  kernel: {keep_model: false, learner: {epochs: 4}}
  basic: {}
  efg_higher_order: {system: efg, variant: higher_order, order: 2}
