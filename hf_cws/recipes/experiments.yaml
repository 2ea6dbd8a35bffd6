# The rows of the papers' tables, run by scripts/reproduce.py. A row is a recipe and overrides of it.
# `paper` holds the paper's own F1 for each test set.
.pku: &pku {train: [pd-train-and-test], dev: [pd-dev], test: [pku-test]}
.msr: &msr {train: [msr-part-train], dev: [msr-part-dev], test: [msr-test]}
.both: &both {train: [pd-train-and-test, msr-part-train], dev: [pd-dev, msr-part-dev], test: [pku-test, msr-test]}
.full-size: &full-size
  unlabelled: [wikipedia, wikipedia-traditional, news-tv, news-web, law, tech, reviews, abstracts, apps, headlines]
.cpu-schedule: &cpu-schedule
  trainer: {num_train_epochs: 10, learning_rate: 0.002, lr_scheduler_type: linear, warmup_steps: 0.02}
  notes:
    - People's Daily of January 1998 stands in for the SIGHAN PKU training set, and only 16% of MSR's was available.
    - Open track, since bigram vectors were pretrained on 38 million characters of raw text, where the paper has all of Chinese Wikipedia.
    - The vectors come from counted contexts instead of word2vec, and training reads half of them as they were pretrained.
    - The learning rate falls from 0.002 to zero, where the paper has 50 epochs at a constant 0.001.
# In the paper's turns, a sixth of MSR would take half of all steps.
.mixed-batches: &mixed-batches {data: {batches_per_corpus: 0}}
.narrow: &narrow
  <<: *full-size
  model: {unigram_size: 64, bigram_size: 64, bigram_output_size: 64, hidden_size: 128}
  vectors: {epochs: 3, max_characters: 50000000}
  trainer: {num_train_epochs: 4, learning_rate: 0.005, lr_scheduler_type: linear, warmup_steps: 0.02}

dcn-table-1:
  dcn-paper-pku: {recipe: dcn-paper, overrides: [*pku, *full-size, *cpu-schedule], paper: {pku-test: 95.9}, card: true}
  dcn-paper-msr: {recipe: dcn-paper, overrides: [*msr, *full-size, *cpu-schedule, {summary: "DCN at its paper's size, on 16% of the SIGHAN MSR corpus."}], paper: {msr-test: 97.7}}
  mt-dcn-paper: {recipe: mt-dcn-paper, overrides: [*both, *full-size, *cpu-schedule, *mixed-batches, {vectors: {max_characters: 50000000}, summary: "MT-DCN at its paper's size, on PKU and 16% of MSR, mixed in each batch where the paper has them take turns."}], paper: {pku-test: 96.4, msr-test: 97.8}, card: true}

dcn-table-2:
  mt-dcn-narrow: &mt-dcn-narrow {recipe: mt-dcn-paper, overrides: [*both, *narrow, *mixed-batches], paper: {pku-test: 96.4}}
  deep-17: &deep-17 {recipe: dcn-paper, overrides: [*pku, *narrow], paper: {pku-test: 95.9}}
  mt-dcn-no-bigrams: {recipe: mt-dcn-paper, overrides: [*both, *narrow, *mixed-batches, {model: {bigram_size: 0}}], paper: {pku-test: 96.0}}
  mt-dcn-no-dropout: {recipe: mt-dcn-paper, overrides: [*both, *narrow, *mixed-batches, {model: {dropout: 0.0, position_dropout: 0.0}}], paper: {pku-test: 96.2}}

dcn-table-3:
  deep-3: {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 1}}], paper: {pku-test: 95.3}}
  deep-5: {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 2}}], paper: {pku-test: 95.7}}
  deep-9: &deep-9 {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 4}}], paper: {pku-test: 95.8}}
  deep-13: {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 6}}], paper: {pku-test: 95.8}}
  deep-17: *deep-17
  shallow-5: {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 1, kernel_size: 5}}], paper: {pku-test: 95.5}}
  shallow-9: {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 1, kernel_size: 9}}], paper: {pku-test: 95.3}}
  shallow-13: {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 1, kernel_size: 13}}], paper: {pku-test: 95.1}}
  shallow-17: {recipe: dcn-paper, overrides: [*pku, *narrow, {model: {num_hidden_layers: 1, kernel_size: 17}}], paper: {pku-test: 95.2}}

# Not the paper's: each is one change from a row above, to see where our figures lose to its own.
.four-layers: &four-layers {model: {num_hidden_layers: 4}}
dcn-vectors:
  deep-9-random-bigrams: {recipe: dcn-paper, overrides: [*pku, *narrow, *four-layers, {vectors: {bigrams: null}}]}
  deep-9-word2vec: {recipe: dcn-paper, overrides: [*pku, *narrow, *four-layers, {vectors: {bigrams: word2vec, equal_lengths: false, mixout: 0.0}}]}
  deep-9-no-mixout: {recipe: dcn-paper, overrides: [*pku, *narrow, *four-layers, {vectors: {mixout: 0.0}}]}
  deep-9-no-raw-text: {recipe: dcn-paper, overrides: [*pku, *narrow, *four-layers, {unlabelled: []}]}
  deep-9-less-raw-text: {recipe: dcn-paper, overrides: [*pku, *narrow, *four-layers, {unlabelled: [wikipedia, {id: news-tv, max_characters: 3100000}]}]}
  deep-9: *deep-9

dcn-schedules:
  mt-dcn-narrow: *mt-dcn-narrow
  mt-dcn-in-turns: {recipe: mt-dcn-paper, overrides: [*both, *narrow]}

.zhuxian: &zhuxian {train: [zhuxian-train], dev: [zhuxian-dev], test: [zhuxian-test]}
.cpu-size: &cpu-size {model: {hidden_size: 160}, trainer: {num_train_epochs: 10}}
.batch-norm: &batch-norm
  model: {hidden_size: 128, batch_norm: true, bigram_dropout: 0.2, language_model_weight: 0.02, language_model_rate: 0.02, frequency_weight: 0.01}
  trainer: {num_train_epochs: 5, learning_rate: 0.007}
# A baseline has the same input vectors and width, and none of the paper's additions.
.plain: &plain {model: {topics: 0, attention_window: 0, crf: false, language_model_weight: 0.0, frequency_weight: 0.0}}

joint-comparison:
  joint-paper: {recipe: joint-paper, overrides: [*cpu-size, {notes: ["160 channels and 10 epochs, where the recipe has 256 and 30. Open track, since vectors, topics and the language model also learn from raw text."]}], card: true}
  joint-batch-norm: {recipe: joint-paper, overrides: [*batch-norm]}
  cnn-pd: {recipe: joint-paper, overrides: [*batch-norm, *plain]}
  bilstm-pd: {recipe: joint-paper, overrides: [*batch-norm, *plain, {model: {type: bilstm}}]}
  birnn-pd: {recipe: joint-paper, overrides: [*batch-norm, *plain, {model: {type: birnn}}]}
  joint-msr: {recipe: joint-paper, overrides: [*msr, *batch-norm]}
  cnn-msr: {recipe: joint-paper, overrides: [*msr, *batch-norm, *plain]}
  bilstm-msr: {recipe: joint-paper, overrides: [*msr, *batch-norm, *plain, {model: {type: bilstm}}]}
  birnn-msr: {recipe: joint-paper, overrides: [*msr, *batch-norm, *plain, {model: {type: birnn}}]}
  joint-zhuxian: &joint-zhuxian {recipe: joint-paper, overrides: [*zhuxian, *cpu-size]}
  cnn-zhuxian: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, *plain]}
  bilstm-zhuxian: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, *plain, {model: {type: bilstm}}]}
  birnn-zhuxian: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, *plain, {model: {type: birnn}}]}

joint-ablations:
  joint-zhuxian: *joint-zhuxian
  joint-no-word2vec: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, {vectors: {characters: null, bigrams: null}}]}
  joint-no-lda: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, {model: {topics: 0}}]}
  joint-no-attention: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, {model: {attention_window: 0}}]}
  joint-no-language-model: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, {model: {language_model_weight: 0.0}}]}
  joint-no-crf: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, {model: {crf: false}}]}
  joint-no-frequency-loss: {recipe: joint-paper, overrides: [*zhuxian, *cpu-size, {model: {frequency_weight: 0.0}}]}

# These need corpora that the project does not have: LDC's folders as ctb5/ and ctb7/, and all of SIGHAN MSR.
licensed-corpora:
  joint-ctb5: {recipe: joint-paper, overrides: [{train: [ctb5-train], dev: [ctb5-dev], test: [ctb5-test]}]}
  joint-ctb7: {recipe: joint-paper, overrides: [{train: [ctb7-train], dev: [ctb7-dev], test: [ctb7-test]}]}
  dcn-paper-whole-msr:
    recipe: dcn-paper
    overrides: [*full-size, {train: [msr-train], dev: [msr-dev], test: [msr-test]}]
    paper: {msr-test: 97.7}
