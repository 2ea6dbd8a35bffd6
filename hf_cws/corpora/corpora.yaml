# The data sets that recipes name. Paths are relative to --data-dir; docs/corpora.md says where each comes from.
.january: &january
  path: peoples-daily/199801.pos.xz
  standard: pku
  credit: Institute of Computational Linguistics, Peking University
  terms: none stated, so treated as research only
  research_only: true
  scheme: interleaved
pd-train: {<<: *january, title: "People's Daily, January 1998 (train split)", parts: [train]}
pd-train-and-test: {<<: *january, title: "People's Daily, January 1998 (all but the dev split)", parts: [train, test]}
pd-dev: {<<: *january, title: "People's Daily, January 1998 (dev split)", parts: [dev]}
pd-test: {<<: *january, title: "People's Daily, January 1998 (test split)", parts: [test]}
pd-february: {<<: *january, title: "People's Daily, February 1998", path: peoples-daily/199802.seg.xz}

# Its tags are close to PKU's but not the same, so only its words are used.
.lcmc: &lcmc
  path: lcmc/lcmc.pos.xz
  standard: pku
  keep_tags: false
  credit: Tony McEnery and Richard Xiao
  terms: CC BY-NC-SA 3.0
  research_only: true
lcmc-train: {<<: *lcmc, title: "Lancaster Corpus of Mandarin Chinese (12 genres)", rows: [[0, 7642], [12254, 44498]]}
lcmc-dev: {<<: *lcmc, title: "LCMC religion", rows: [[7642, 8890]]}
lcmc-test: {<<: *lcmc, title: "LCMC skills and humour", rows: [[8890, 12254], [44498, 45687]]}

.msr: &msr
  path: msr/train-part.seg.xz
  standard: msr
  credit: Microsoft Research
  terms: non-commercial
  research_only: true
  scheme: interleaved
msr-part-train: {<<: *msr, title: "16% of the SIGHAN MSR training set", parts: [train, test]}
msr-part-dev: {<<: *msr, title: "MSR dev split", parts: [dev]}

.sighan: &sighan
  path: icwb2
  format: sighan
  split: test
  credit: Second International Chinese Word Segmentation Bakeoff (Emerson 2005)
  terms: non-commercial
  research_only: true
pku-test: {<<: *sighan, title: SIGHAN 2005 PKU test, name: pku, standard: pku}
msr-test: {<<: *sighan, title: SIGHAN 2005 MSR test, name: msr, standard: msr}
as-test: {<<: *sighan, title: SIGHAN 2005 AS test, name: as, standard: as}
cityu-test: {<<: *sighan, title: SIGHAN 2005 CityU test, name: cityu, standard: cityu}
.msr-whole: &msr-whole {<<: *sighan, name: msr, standard: msr, split: train, scheme: interleaved}
msr-train: {<<: *msr-whole, title: SIGHAN 2005 MSR training set, parts: [train, test]}
msr-dev: {<<: *msr-whole, title: "MSR dev split (of the whole training set)", parts: [dev]}

.gsd: &gsd {standard: gsd, credit: Universal Dependencies contributors, terms: CC BY-SA 4.0}
gsd-train:
  <<: *gsd
  title: UD Chinese GSD training split (2016 annotation)
  path: ud/zh_gsd-2016-train.conllu.xz
  terms: CC BY-SA 4.0 today; the 2016 revision has no licence file
  shared_run: 12
gsd-dev: {<<: *gsd, title: UD Chinese GSD dev, path: ud/zh_gsd-ud-dev.conllu.xz}
gsd-test: {<<: *gsd, title: UD Chinese GSD test, path: ud/zh_gsd-ud-test.conllu.xz}
gsdsimp-dev: {<<: *gsd, title: UD Chinese GSDSimp dev, path: ud/zh_gsdsimp-ud-dev.conllu.xz}
gsdsimp-test: {<<: *gsd, title: UD Chinese GSDSimp test, path: ud/zh_gsdsimp-ud-test.conllu.xz}

.hong-kong: &hong-kong {credit: "Gerdes, Lee, Leung, Li and Wong; Universal Dependencies", terms: CC BY-SA 4.0}
hk-test: {<<: *hong-kong, title: UD Chinese-HK, path: ud/zh_hk-ud-test.conllu.xz, standard: hk}
cfl: {<<: *hong-kong, title: "UD Chinese-CFL (learners' essays)", path: ud/zh_cfl-ud-test.conllu.xz, standard: hk}
cantonese-hk-test:
  title: UD Cantonese-HK
  path: cantonese/yue_hk-ud-test.conllu.xz
  standard: cantonese-hk
  credit: Gerdes, Lee, Leung and Wong; Universal Dependencies
  terms: CC BY-SA 4.0
hkcancor: {title: Hong Kong Cantonese Corpus, path: cantonese/hkcancor.pos.xz, standard: hkcancor, credit: Luke and Wong, terms: CC BY 4.0}

# Its standard is coarser than any that the models learn, so judge by crossing errors.
.medical: &medical {standard: medical, credit: Xing et al. 2018, terms: MIT repository}
medical-dev: {<<: *medical, title: Medical forum dev, path: medical/forum-dev.seg.xz}
medical-test: {<<: *medical, title: Medical forum test, path: medical/forum-test.seg.xz}

.zhuxian: &zhuxian {standard: ctb, credit: Zhang et al. 2014, terms: "none stated; experiments only", research_only: true}
zhuxian-train: {<<: *zhuxian, title: Zhuxian train, path: zhuxian/train.zhuxian.wordpos}
zhuxian-dev: {<<: *zhuxian, title: Zhuxian dev, path: zhuxian/dev.zhuxian.wordpos}
zhuxian-test: {<<: *zhuxian, title: Zhuxian test, path: zhuxian/test.zhuxian.wordpos}
zhuxian-pku: {<<: *zhuxian, title: "Zhuxian, PKU standard", path: zhuxian/pku-standard.seg, standard: pku}
# Despite its name, this file keeps a surname and a given name together.
zhuxian-whole-names: {<<: *zhuxian, title: "Zhuxian, a novel", path: zhuxian/pku-standard.seg, standard: pku-whole-names}

.ctb: &ctb {format: ctb, standard: ctb, credit: Linguistic Data Consortium, terms: LDC licence, research_only: true}
.ctb5: &ctb5 {<<: *ctb, path: ctb5, name: ctb5, encoding: gb18030}
ctb5-train: {<<: *ctb5, title: Chinese Treebank 5 train, split: train}
ctb5-dev: {<<: *ctb5, title: Chinese Treebank 5 dev, split: dev}
ctb5-test: {<<: *ctb5, title: Chinese Treebank 5 test, split: test}
.ctb7: &ctb7 {<<: *ctb, path: ctb7, name: ctb7}
ctb7-train: {<<: *ctb7, title: Chinese Treebank 7 train, split: train}
ctb7-dev: {<<: *ctb7, title: Chinese Treebank 7 dev, split: dev}
ctb7-test: {<<: *ctb7, title: Chinese Treebank 7 test, split: test}

# Unlabelled text, a paragraph a line.
wikipedia: {path: raw/wikipedia.txt.xz, title: Wikipedia passages, credit: "Wikipedia contributors, through CMRC 2018 and XQuAD", terms: CC BY-SA}
wikipedia-traditional: {path: raw/wikipedia-traditional.txt.xz, title: Wikipedia passages in traditional script, credit: "Wikipedia contributors, through DRCD", terms: CC BY-SA}
law: {path: raw/law.txt.xz, title: National statutes, credit: LawRefBook/Laws, terms: "none stated; official texts"}
tech: {path: raw/tech.txt.xz, title: Technical articles, credit: LCTT/TranslateProject, terms: "Apache-2.0 repository of third-party articles", research_only: true}
news-web: {path: raw/news-web.txt.xz, title: Web news, credit: IAAR-Shanghai/CRUD_RAG, terms: third-party news text, research_only: true}
news-tv: {path: raw/news-tv.txt.xz, title: Television news, credit: DuckBurnIncense/xin-wen-lian-bo, terms: third-party news text, research_only: true}
reviews: {path: raw/reviews.txt.xz, title: Reviews, credit: SophonPlus/ChineseNlpCorpus, terms: none stated, research_only: true}
.fewclue: &fewclue {credit: CLUEbenchmark/FewCLUE, terms: none stated, research_only: true}
abstracts: {<<: *fewclue, path: raw/abstracts.txt.xz, title: Scientific abstracts}
apps: {<<: *fewclue, path: raw/apps.txt.xz, title: App descriptions}
headlines: {<<: *fewclue, path: raw/headlines.txt.xz, title: Headlines}
wikipedia-more:
  path: raw/wikipedia-more.txt.xz
  title: Wikipedia extracts
  credit: Wikipedia contributors, through jastfkjg/Chinese-relation-extraction, KazuhiraDZ/NLP-Learning and quqixun/ReadWiki-ZH
  terms: CC BY-SA
.chinaxiv: &chinaxiv
  credit: The authors of ChinaXiv preprints, through DreamBlooms/ChinaXiv-201601-to-202209
  terms: CC BY 4.0, as the repository states for all
science: {<<: *chinaxiv, path: raw/science.txt.xz, title: Scientific preprints}
medical-papers: {<<: *chinaxiv, path: raw/medical-papers.txt.xz, title: Medical preprints}
fiction-early:
  path: raw/fiction-early.txt.xz
  title: Early modern fiction
  credit: 鲁迅, 老舍, 萧红, 郁达夫, 张恨水, 王鲁彦 and 李劼人, through BlankRain/ebooks and Ac-heron/luxun
  terms: public domain in China, and not in every country
taiwan: {path: raw/taiwan.txt.xz, title: Text from Taiwan, credit: "frank890417/taiwan-md (probably largely machine-written) and moztw/cc0-sentences", terms: CC BY-SA 4.0; CC0}
cantonese: {path: raw/cantonese.txt.xz, title: Cantonese sentences, credit: "raptorkwok, through pycantonese", terms: CC0}
cooking: {path: raw/cooking.txt.xz, title: Cooking recipes, credit: Anduin2017/HowToCook, terms: public domain}
dialogue:
  path: raw/dialogue.txt.xz
  title: Dialogue
  credit: thu-coai/KdConv, thu-coai/CrossWOZ and scutcyr/CPED
  terms: Apache-2.0 repositories; some is from television
  research_only: true
.unstated: &unstated {terms: none stated, research_only: true}
social: {<<: *unstated, path: raw/social.txt.xz, title: Social media posts, credit: "dengxiuqi/WeiboSentiment, thunlp/Chinese_Rumor_Dataset and z17176/Chinese_conversation_sentiment"}
finance: {<<: *unstated, path: raw/finance.txt.xz, title: Financial text, credit: supersymmetry-technologies/BBT-FinCUGE-Applications and wwwxmu/Dataset-of-financial-news-sentiment-classification}
essays: {<<: *unstated, path: raw/essays.txt.xz, title: Literary essays, credit: lancopku/Chinese-Literature-NER-RE-Dataset}

# Word lists: a word, its count and its category, between tabs.
cc-cedict: {path: lexicons/cc-cedict.tsv.xz, title: CC-CEDICT, credit: MDBG and contributors, terms: CC BY-SA 4.0}
thuocl: {path: lexicons/thuocl.tsv.xz, title: THUOCL, credit: "Tsinghua University (thunlp/THUOCL)", terms: MIT}
mcbopomofo: {path: lexicons/mcbopomofo.tsv.xz, title: McBopomofo's phrases, credit: openvanilla/McBopomofo, terms: MIT}
rime-cantonese: {path: lexicons/rime-cantonese.tsv.xz, title: rime-cantonese's words, credit: CanCLID, terms: CC BY 4.0}

# Made by `hf-cws label`, which writes its credits beside it. `made_from` gives them for a copy that lacks that file.
model-labelled:
  path: model-labelled/general.conllu.xz
  title: Model-labelled text
  standard: pku
  credit: A teacher fine-tuned from google-bert/bert-base-chinese, and a student that used jieba's dictionary
  terms: those of every source of its text, teacher and student
  research_only: true
  made_from:
    model-labelled text: [
      wikipedia, wikipedia-traditional, wikipedia-more, law, tech, news-web, news-tv, reviews, abstracts, apps, headlines,
      science, medical-papers, fiction-early, taiwan, cooking, dialogue, social, finance, essays,
    ]
    through the teacher: [pd-train, pd-february, lcmc-train]
    through the labelling student: [pd-train, pd-february, lcmc-train, msr-part-train, gsd-train]
model-labelled-gsd: {path: model-labelled-gsd.conllu.xz, title: Model-labelled Wikipedia and statutes, standard: gsd}
model-labelled-open: {path: model-labelled-open.conllu.xz, title: Model-labelled open text, standard: gsd}
