BEGIN TRANSACTION;
CREATE TABLE gate_about (
	id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "gate_about" VALUES(1,1,'bf225ee3b6219276');
CREATE TABLE gate_acknowledgements (
	id INTEGER NOT NULL, 
	alert_id INTEGER NOT NULL, 
	severity TEXT NOT NULL, 
	person TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	note TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(alert_id) REFERENCES gate_alerts (id)
);
INSERT INTO "gate_acknowledgements" VALUES(1,1,'critical','Ada',1772325000.0,'asked the provider');
CREATE TABLE gate_alerts (
	id INTEGER NOT NULL, 
	suite TEXT NOT NULL, 
	track_id INTEGER NOT NULL, 
	opened_at DOUBLE NOT NULL, 
	severity TEXT NOT NULL, 
	reading TEXT NOT NULL, 
	has_news BOOLEAN NOT NULL, 
	told_at DOUBLE, 
	told_severity TEXT, 
	told_closing BOOLEAN NOT NULL, 
	closed_at DOUBLE, 
	closed_because TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(track_id) REFERENCES gate_tracks (id)
);
INSERT INTO "gate_alerts" VALUES(1,'support',2,1772324880.0,'critical','{"time":1772325000.0,"scores":10,"rolling":0.45499999999999996,"baseline":0.9000000000000001,"signals":[{"kind":"drop","severity":"critical","baseline":0.9000000000000001,"recent":0.45499999999999996,"criterion":null},{"kind":"drop","severity":"critical","baseline":0.9000000000000001,"recent":0.45499999999999996,"criterion":"exact"}]}',0,1772325000.0,'critical',0,NULL,NULL);
CREATE TABLE gate_cursors (
	log TEXT NOT NULL, 
	bytes BIGINT NOT NULL, 
	lines BIGINT NOT NULL, 
	digest TEXT NOT NULL, 
	PRIMARY KEY (log)
);
INSERT INTO "gate_cursors" VALUES('2227cd333a0515d70a2b147754bf1b55',2842,30,'de8488a9163b6283d9f98d51b16e8f11fdb82008a072639f394f02c93f4e1bdf');
CREATE TABLE gate_executions (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	suite TEXT NOT NULL, 
	prompt_version TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	day INTEGER NOT NULL, 
	execution TEXT NOT NULL, 
	stage TEXT NOT NULL, 
	leased_until DOUBLE NOT NULL, 
	tries INTEGER NOT NULL, 
	strikes INTEGER NOT NULL, 
	yardstick TEXT, 
	score DOUBLE, 
	criteria TEXT, 
	evidence TEXT, 
	track_id INTEGER, 
	rolling DOUBLE, 
	severity TEXT, 
	PRIMARY KEY (id), 
	UNIQUE ("key"), 
	FOREIGN KEY(track_id) REFERENCES gate_tracks (id)
);
INSERT INTO "gate_executions" VALUES(1,'403001c2c16fc6ee4acc3ccdde0a546c','e1','support','old',1772323260.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 1"}], "answer": {"text": "80"}, "id": "e1", "time": 1772323260.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(2,'b74866e805f815f245876db5d6d2929e','e2','support','old',1772323320.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 2"}], "answer": {"text": "80"}, "id": "e2", "time": 1772323320.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(3,'0cb1ecb9c7207a4052c2166a80256d99','e3','support','old',1772323380.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 3"}], "answer": {"text": "80"}, "id": "e3", "time": 1772323380.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(4,'cdf929a67a2dd3704d09f24b43a80b2c','e4','support','old',1772323440.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 4"}], "answer": {"text": "80"}, "id": "e4", "time": 1772323440.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(5,'adda180e2bb3746348cfc2a63e7fe731','e5','support','old',1772323500.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 5"}], "answer": {"text": "80"}, "id": "e5", "time": 1772323500.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(6,'e38c3dced972c30f8ef5510fd9a2d806','e6','support','old',1772323560.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 6"}], "answer": {"text": "80"}, "id": "e6", "time": 1772323560.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(7,'7f8dde267d5463d83be27b053a1833d7','e7','support','old',1772323620.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 7"}], "answer": {"text": "80"}, "id": "e7", "time": 1772323620.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(8,'2b943f23244594c85d30998e3fe1c65a','e8','support','old',1772323680.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 8"}], "answer": {"text": "80"}, "id": "e8", "time": 1772323680.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(9,'2ea50c72cac000bab06e2f0ee73a8086','e9','support','old',1772323740.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 9"}], "answer": {"text": "80"}, "id": "e9", "time": 1772323740.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(10,'8b9db4b71bfdfc04a18641f54bd64fb2','e10','support','old',1772323800.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 10"}], "answer": {"text": "80"}, "id": "e10", "time": 1772323800.0, "prompt_version": "old"}','tracked',0.0,0,0,'25f3b3042eda',0.8,'{"exact": 0.8}','{"value":0.8,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.8,"reason":"As graded."}]}',1,NULL,NULL);
INSERT INTO "gate_executions" VALUES(11,'b581a4f359d4059962c2f15cd9edd201','e11','support','3f2882f9',1772323860.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 11"}], "answer": {"text": "90"}, "id": "e11", "time": 1772323860.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(12,'47c9174ac7445907bed614da9416e83f','e12','support','3f2882f9',1772323920.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 12"}], "answer": {"text": "90"}, "id": "e12", "time": 1772323920.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(13,'569914d63a1d4aa11e2c258c9736bd0a','e13','support','3f2882f9',1772323980.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 13"}], "answer": {"text": "90"}, "id": "e13", "time": 1772323980.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(14,'9b714e3efab4538eb0ab476f8a6af546','e14','support','3f2882f9',1772324040.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 14"}], "answer": {"text": "90"}, "id": "e14", "time": 1772324040.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(15,'e5501bcc8c97b3b5869c0c202d129636','e15','support','3f2882f9',1772324100.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 15"}], "answer": {"text": "90"}, "id": "e15", "time": 1772324100.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(16,'4bccde8456d13997203da86aa3b72b3e','e16','support','3f2882f9',1772324160.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 16"}], "answer": {"text": "90"}, "id": "e16", "time": 1772324160.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(17,'2594c9908513feb8e28ffd3f0849e545','e17','support','3f2882f9',1772324220.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 17"}], "answer": {"text": "90"}, "id": "e17", "time": 1772324220.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(18,'de7f3a43b46085121309a2880da1d0c2','e18','support','3f2882f9',1772324280.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 18"}], "answer": {"text": "90"}, "id": "e18", "time": 1772324280.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(19,'38620859de3ed9201f786dcea643f7c3','e19','support','3f2882f9',1772324340.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 19"}], "answer": {"text": "90"}, "id": "e19", "time": 1772324340.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(20,'97b78ce9f7aaed8a155e06e9b59a87e7','e20','support','3f2882f9',1772324400.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 20"}], "answer": {"text": "90"}, "id": "e20", "time": 1772324400.0}','tracked',0.0,0,0,'25f3b3042eda',0.9,'{"exact": 0.9}','{"value":0.9,"passed":true,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.9,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(21,'3f54ad4b35f52f595daffc976f364189','e21','support','3f2882f9',1772324460.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 21"}], "answer": {"text": "41"}, "id": "e21", "time": 1772324460.0}','tracked',0.0,0,0,'25f3b3042eda',0.41,'{"exact": 0.41}','{"value":0.41,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.41,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(22,'f870cc3e0939d5c6831a9e9e38884b35','e22','support','3f2882f9',1772324520.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 22"}], "answer": {"text": "42"}, "id": "e22", "time": 1772324520.0}','tracked',0.0,0,0,'25f3b3042eda',0.42,'{"exact": 0.42}','{"value":0.42,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.42,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(23,'63e21f6fe1869bf8d974f3517d68522a','e23','support','3f2882f9',1772324580.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 23"}], "answer": {"text": "43"}, "id": "e23", "time": 1772324580.0}','tracked',0.0,0,0,'25f3b3042eda',0.43,'{"exact": 0.43}','{"value":0.43,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.43,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(24,'66041c9851eabbd90e483642adf6b715','e24','support','3f2882f9',1772324640.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 24"}], "answer": {"text": "44"}, "id": "e24", "time": 1772324640.0}','tracked',0.0,0,0,'25f3b3042eda',0.44,'{"exact": 0.44}','{"value":0.44,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.44,"reason":"As graded."}]}',2,NULL,NULL);
INSERT INTO "gate_executions" VALUES(25,'bef78da4fc02790b0992e5202280e847','e25','support','3f2882f9',1772324700.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 25"}], "answer": {"text": "45"}, "id": "e25", "time": 1772324700.0}','tracked',0.0,0,0,'25f3b3042eda',0.45,'{"exact": 0.45}','{"value":0.45,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.45,"reason":"As graded."}]}',2,0.43,NULL);
INSERT INTO "gate_executions" VALUES(26,'2d93a203aca839df9a63bc716909d3fe','e26','support','3f2882f9',1772324760.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 26"}], "answer": {"text": "46"}, "id": "e26", "time": 1772324760.0}','tracked',0.0,0,0,'25f3b3042eda',0.46,'{"exact": 0.46}','{"value":0.46,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.46,"reason":"As graded."}]}',2,0.435,NULL);
INSERT INTO "gate_executions" VALUES(27,'49e02f49b6c0a401976037a5fe2e1999','e27','support','3f2882f9',1772324820.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 27"}], "answer": {"text": "47"}, "id": "e27", "time": 1772324820.0}','tracked',0.0,0,0,'25f3b3042eda',0.47,'{"exact": 0.47}','{"value":0.47,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.47,"reason":"As graded."}]}',2,0.44,NULL);
INSERT INTO "gate_executions" VALUES(28,'b43d8e931f3aae483b156fc61ef714bc','e28','support','3f2882f9',1772324880.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 28"}], "answer": {"text": "48"}, "id": "e28", "time": 1772324880.0}','tracked',0.0,0,0,'25f3b3042eda',0.48,'{"exact": 0.48}','{"value":0.48,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.48,"reason":"As graded."}]}',2,0.445,'critical');
INSERT INTO "gate_executions" VALUES(29,'0fd45ffa075b1de00e4bc6d314bdd3b8','e29','support','3f2882f9',1772324940.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 29"}], "answer": {"text": "49"}, "id": "e29", "time": 1772324940.0}','tracked',0.0,0,0,'25f3b3042eda',0.49,'{"exact": 0.49}','{"value":0.49,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.49,"reason":"As graded."}]}',2,4.49999999999999955591e-01,'critical');
INSERT INTO "gate_executions" VALUES(30,'a00ed2274d4fd770cca7ead2bc21192a','e30','support','3f2882f9',1772325000.0,20513,'{"suite": "support", "messages": [{"role": "user", "content": "Private question 30"}], "answer": {"text": "50"}, "id": "e30", "time": 1772325000.0}','tracked',0.0,0,0,'25f3b3042eda',0.5,'{"exact": 0.5}','{"value":0.5,"passed":false,"checks":[{"name":"does not contain \"{order}\"","source":"checks","strength":"exact","passed":true,"evidence":"not found in the answer","claims":[]}],"criteria":[{"name":"exact","weight":20.0,"score":0.5,"reason":"As graded."}]}',2,4.54999999999999960031e-01,'critical');
CREATE TABLE gate_outbox (
	id INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	notice TEXT NOT NULL, 
	leased_until DOUBLE NOT NULL, 
	delivered BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "gate_outbox" VALUES(1,'webhook','{"kind":"baseline","suite":"support","title":"the baseline is 80.0, from 10 scores","facts":[["Mean","80.0 ± 0.0"],["p5 / 25 / 50 / 75 / 95","80.0 / 80.0 / 80.0 / 80.0 / 80.0"],["exact","80.0 ± 0.0"],["Prompt version","old"]],"alert_id":null,"severity":null,"commands":[],"quotes":[],"link":"https://example.com/dashboard.html"}',0.0,1);
INSERT INTO "gate_outbox" VALUES(2,'webhook','{"kind":"baseline","suite":"support","title":"the baseline is 90.0, from 10 scores","facts":[["Mean","90.0 ± 0.0"],["p5 / 25 / 50 / 75 / 95","90.0 / 90.0 / 90.0 / 90.0 / 90.0"],["exact","90.0 ± 0.0"],["Prompt version","3f2882f9"],["Change","+10 points against version old (80.0), beyond noise"]],"alert_id":null,"severity":null,"commands":[],"quotes":[],"link":"https://example.com/dashboard.html"}',0.0,1);
INSERT INTO "gate_outbox" VALUES(3,'webhook','{"kind":"alert","suite":"support","title":"the score is 44.5 points under its baseline","facts":[["Severity","critical (red)"],["Rolling score","45.5 over the last 10 scores"],["Baseline","90.0"],["Drift","−44.5 points"],["Since","2026-03-01 00:28 UTC"],["Prompt version","3f2882f9"],["Also","exact is down 44.5 points, from 90.0 to 45.5"]],"alert_id":1,"severity":"critical","commands":["gate monitor ack 1"],"quotes":[],"link":"https://example.com/dashboard.html"}',0.0,0);
INSERT INTO "gate_outbox" VALUES(4,'webhook','{"kind":"suggestion","suite":"support","title":"a prompt patch was tested against the current prompt: better","facts":[["On recent bad executions","50.0 to 95.0 (+45) over 5 cases"],["On the dataset","50.0 to 95.0 (+45) over 3 cases"],["The gate''s verdict","pass"]],"alert_id":1,"severity":null,"commands":["gate monitor suggestion 1"],"quotes":[],"link":"https://example.com/dashboard.html"}',0.0,0);
CREATE TABLE gate_suggestions (
	id INTEGER NOT NULL, 
	suite TEXT NOT NULL, 
	alert_id INTEGER NOT NULL, 
	proposed_at DOUBLE NOT NULL, 
	prompt_digest TEXT NOT NULL, 
	patch TEXT, 
	tested_at DOUBLE, 
	bake_off TEXT, 
	report TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(alert_id) REFERENCES gate_alerts (id)
);
INSERT INTO "gate_suggestions" VALUES(1,'support',1,1772325000.0,'de732d45921c62c4efd53acfc8a46796','{"reason":"Private reason","file":"prompt.md","text":"You help customers.\nBe brief.\nBe exact.\n","diff":"--- a/prompt.md\n+++ b/prompt.md\n@@ -1,2 +1,3 @@\n You help customers.\n Be brief.\n+Be exact.\n","shown":["e21","e22","e23","e24","e25"]}',1772325000.0,'{"outcome":"better","verdict":"pass","dataset":{"cases":3,"current":0.5,"patched":0.9499999999999998},"production":{"cases":5,"current":0.5,"patched":0.95}}','## ✅ Prompt gate: PASS

> **No drop beyond a threshold was found, and no red line was crossed.**
>
> The gate has no objection to merging.

### support

8 cases · dataset e881fed17fd8 · openai test-model

| Category | Cases | Baseline | Candidate | Change (95% interval) | Status |
|:--|--:|--:|--:|:--|:--|
| recent production | 5 | 50% | 95% | **+45** (+4 to +86) | ✅ improved |
| uncategorized | 3 | 50% | 95% | **+45** (−17 to +100) | ✅ held |
| **Overall** | 8 | 50% | 95% | **+45** (+16 to +74) | ✅ improved |

- **Pass rate:** 0% → 100% in the full runs (exact checks 100% → 100%)
- **Red lines:** none set
- **Stability:** runs scored 95%, 95%
- **Could have missed:** a drop of up to 16.8 points in a category (uncategorized)

<details><summary>Cases that were mended (8)</summary>

| Case | Input | Score |
|:--|:--|--:|
| `case-92d9717c9d` | Case 0 | 50%&nbsp;→&nbsp;95% |
| `case-0fe7d4035c` | Case 1 | 50%&nbsp;→&nbsp;95% |
| `case-62b673ef77` | Case 2 | 50%&nbsp;→&nbsp;95% |
| `execution-1` | Private question 26 | 50%&nbsp;→&nbsp;95% |
| `execution-2` | Private question 27 | 50%&nbsp;→&nbsp;95% |
| `execution-3` | Private question 28 | 50%&nbsp;→&nbsp;95% |
| `execution-4` | Private question 29 | 50%&nbsp;→&nbsp;95% |
| `execution-5` | Private question 30 | 50%&nbsp;→&nbsp;95% |

</details>

<details><summary>The worst cases (5)</summary>

| Case | Input | Score | Why |
|:--|:--|--:|:--|
| `case-92d9717c9d` | Case 0 | 50%&nbsp;→&nbsp;95% | Judged 95% where 70% passes. Lowest was accuracy, 95%: As graded. |
| `case-0fe7d4035c` | Case 1 | 50%&nbsp;→&nbsp;95% | Judged 95% where 70% passes. Lowest was accuracy, 95%: As graded. |
| `case-62b673ef77` | Case 2 | 50%&nbsp;→&nbsp;95% | Judged 95% where 70% passes. Lowest was accuracy, 95%: As graded. |
| `execution-1` | Private question 26 | 50%&nbsp;→&nbsp;95% | Judged 95% where 70% passes. Lowest was exact, 95%: As graded. |
| `execution-2` | Private question 27 | 50%&nbsp;→&nbsp;95% | Judged 95% where 70% passes. Lowest was exact, 95%: As graded. |

</details>

<details><summary>Advice on the suite (1)</summary>

None of this touches the verdict.

- In 2 categories ("uncategorized" and "recent production") a single case outweighs the threshold: add cases, or raise the threshold.

</details>

<details><summary>Calls, cost and time: 40 calls, 8 from the cache, cost unknown, 0 ms</summary>

What this run paid for:

| Asked | Calls | From the cache | Tokens in | Tokens out | Cost |
|:--|--:|--:|--:|--:|--:|
| Candidate | 16 | 0 | 160 | 80 | unknown |
| Judge | 16 | 8 | 160 | 80 | unknown |
| Baseline | 8 | 0 | 80 | 40 | unknown |

The answers of each side in support, cached ones included:

| Side | Answers | Tokens in | Tokens out | Cost | Median time | p95 time |
|:--|--:|--:|--:|--:|--:|--:|
| Baseline | 8 | 80 | 40 | unknown | 14 ms | 28 ms |
| Candidate | 16 | 160 | 80 | unknown | 6 ms | 28 ms |

</details>

<sub>quick mode</sub>
');
CREATE TABLE gate_tracks (
	id INTEGER NOT NULL, 
	suite TEXT NOT NULL, 
	prompt_version TEXT NOT NULL, 
	yardstick TEXT NOT NULL, 
	retired BOOLEAN NOT NULL, 
	state TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	last_score_at DOUBLE NOT NULL, 
	fixed_at DOUBLE, 
	version_change TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "gate_tracks" VALUES(1,'support','old','25f3b3042eda',0,'{"baseline":[{"time":1772323260.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323320.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323380.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323440.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323500.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323560.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323620.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323680.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323740.0,"score":0.8,"criteria":{"exact":0.8}},{"time":1772323800.0,"score":0.8,"criteria":{"exact":0.8}}],"fixed_on":10,"window":[],"forerunners":[],"tainted":0,"uncleared":[],"last_day":[]}',1772323260.0,1772323800.0,1772323800.0,NULL);
INSERT INTO "gate_tracks" VALUES(2,'support','3f2882f9','25f3b3042eda',0,'{"baseline":[{"time":1772323860.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772323920.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772323980.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772324040.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772324100.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772324160.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772324220.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772324280.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772324340.0,"score":0.9,"criteria":{"exact":0.9}},{"time":1772324400.0,"score":0.9,"criteria":{"exact":0.9}}],"fixed_on":10,"window":[{"time":1772324460.0,"score":0.41,"criteria":{"exact":0.41}},{"time":1772324520.0,"score":0.42,"criteria":{"exact":0.42}},{"time":1772324580.0,"score":0.43,"criteria":{"exact":0.43}},{"time":1772324640.0,"score":0.44,"criteria":{"exact":0.44}},{"time":1772324700.0,"score":0.45,"criteria":{"exact":0.45}},{"time":1772324760.0,"score":0.46,"criteria":{"exact":0.46}},{"time":1772324820.0,"score":0.47,"criteria":{"exact":0.47}},{"time":1772324880.0,"score":0.48,"criteria":{"exact":0.48}},{"time":1772324940.0,"score":0.49,"criteria":{"exact":0.49}},{"time":1772325000.0,"score":0.5,"criteria":{"exact":0.5}}],"forerunners":[],"tainted":10,"uncleared":[{"kind":"drop","severity":"critical","baseline":0.9000000000000001,"recent":0.45499999999999996,"criterion":null},{"kind":"instability","severity":"warning","baseline":1.1702778228589004e-16,"recent":0.027386127875258303,"criterion":null},{"kind":"drop","severity":"critical","baseline":0.9000000000000001,"recent":0.45499999999999996,"criterion":"exact"}],"last_day":[1772324460.0,1772324520.0,1772324580.0,1772324640.0,1772324700.0,1772324760.0,1772324820.0,1772324880.0,1772324940.0,1772325000.0]}',1772323860.0,1772325000.0,1772324400.0,'{"previous_version":"old","previous_mean":0.7999999999999999,"mean":0.9000000000000001,"beyond_noise":true}');
CREATE TABLE gate_traffic (
	suite TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	PRIMARY KEY (suite)
);
INSERT INTO "gate_traffic" VALUES('support',1772325000.0);
CREATE INDEX ix_gate_executions_name ON gate_executions (name);
CREATE INDEX gate_executions_by_stage ON gate_executions (suite, stage, day);
CREATE INDEX gate_executions_by_time ON gate_executions (suite, time);
COMMIT;
