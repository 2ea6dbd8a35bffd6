extends: dcn-paper
summary: MT-DCN with its paper's sizes and training settings, on the SIGHAN PKU and MSR corpora.
train:
  - {path: "sighan:pku", scheme: interleaved, parts: [train, test]}
  - {path: "sighan:msr", scheme: interleaved, parts: [train, test]}
dev:
  - {path: "sighan:pku", scheme: interleaved, parts: [dev]}
  - {path: "sighan:msr", scheme: interleaved, parts: [dev]}
test: [{path: "sighan:pku", split: test}, {path: "sighan:msr", split: test}]
data: {batches_per_corpus: 1500}
